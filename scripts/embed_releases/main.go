// Embed_releases rebuilds the built-in TensorFlow releases in package history.
// scripts/add_release.py runs it.
//
// Usage, from the project's root:
//
//	go run ./scripts/embed_releases OPS[,KERNELS]...
//
// Each argument adds a release, or replaces the one of its line, and the others
// stay as they are. A dump from dump_ops.py says which release it is. Any other
// OpList must have a name that starts with tf-X.Y.Z, and a row in releases.tsv.
package main

import (
	"bytes"
	"errors"
	"flag"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/natefinch/atomic"

	"github.com/opcompat/opcompat/internal/base/releasename"
	"github.com/opcompat/opcompat/internal/ops/releasedata"
	"github.com/opcompat/opcompat/registry"
)

const (
	listFile    = "releases.tsv"
	opsFile     = "releases.bin"
	kernelsFile = "kernels.bin"
)

type release struct {
	releasedata.Row
	ops, kernels [][]byte
}

func main() {
	log.SetFlags(0)
	dir := flag.String("dir", "history", "the `folder` with "+listFile)
	flag.Parse()
	if err := rebuild(*dir, flag.Args()); err != nil {
		log.Fatal(err)
	}
}

func rebuild(dir string, args []string) error {
	all, err := readBuiltIn(dir)
	if err != nil {
		return err
	}
	for _, arg := range args {
		opsPath, kernelsPath, _ := strings.Cut(arg, ",")
		r, err := readRelease(opsPath, kernelsPath, all)
		if err != nil {
			return err
		}
		all = append(slices.DeleteFunc(all, func(other release) bool { return releasename.SameLine(other.Version, r.Version) }), r)
	}
	slices.SortFunc(all, func(a, b release) int { return releasename.Compare(a.Version, b.Version) })
	var list []releasedata.Row
	var ops, kernels [][][]byte
	for _, r := range all {
		if r.ops == nil {
			return fmt.Errorf("no file was given for %s", r.Version)
		}
		list, ops, kernels = append(list, r.Row), append(ops, r.ops), append(kernels, r.kernels)
	}
	return errors.Join(writeTable(filepath.Join(dir, opsFile), ops), writeTable(filepath.Join(dir, kernelsFile), kernels),
		atomic.WriteFile(filepath.Join(dir, listFile), strings.NewReader(releasedata.FormatList(list))))
}

func writeTable(path string, releases [][][]byte) error {
	table, err := releasedata.Pack(releases)
	if err != nil {
		return err
	}
	return atomic.WriteFile(path, bytes.NewReader(table))
}

// readBuiltIn returns the present releases. A row that was added at the end of
// the list has no ops yet.
func readBuiltIn(dir string) ([]release, error) {
	text, err := os.ReadFile(filepath.Join(dir, listFile))
	if err != nil {
		return nil, err
	}
	list, err := releasedata.ParseList(string(text))
	if err != nil {
		return nil, err
	}
	ops, opsErr := readTable(filepath.Join(dir, opsFile))
	kernels, kernelsErr := readTable(filepath.Join(dir, kernelsFile))
	if err := errors.Join(opsErr, kernelsErr); err != nil {
		return nil, err
	}
	all := make([]release, len(list))
	for i, row := range list {
		all[i] = release{row, ops.Ops(i), kernels.Ops(i)}
	}
	return all, nil
}

func readTable(path string) (*releasedata.Table, error) {
	packed, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	return releasedata.Unpack(packed)
}

func readRelease(opsPath, kernelsPath string, known []release) (release, error) {
	reg, err := readOps(opsPath)
	if err != nil {
		return release{}, err
	}
	r := release{Row: releasedata.Row{Release: reg.Header, Known: releasedata.NoKernels}}
	if r.Version == "" {
		named := strings.TrimPrefix(regexp.MustCompile(`^tf-\d+\.\d+\.\d+`).FindString(filepath.Base(opsPath)), "tf-")
		at := slices.IndexFunc(known, func(k release) bool { return k.Version == named })
		if at < 0 {
			return r, fmt.Errorf("%s is no dump, and %s has no row for %q: add one at its end", opsPath, listFile, named)
		}
		r.Release = known[at].Release
	}
	if !releasename.SameLine(r.Version, r.Version) {
		return r, fmt.Errorf("%s is of %q, and only a final release X.Y.Z is built in", opsPath, r.Version)
	}
	for _, op := range reg.Ops() {
		wire, err := op.WithoutDocs().MarshalBinary()
		if err != nil {
			return r, err
		}
		r.ops = append(r.ops, wire)
	}
	if kernelsPath == "" {
		return r, nil
	}
	data, err := os.ReadFile(kernelsPath)
	if err != nil {
		return r, err
	}
	kernels, err := registry.ReadKernels(kernelsPath, bytes.NewReader(data), reg)
	if err != nil {
		return r, err
	}
	if r.Known = releasedata.CPUKernels; kernels.Knows(registry.GPU) {
		r.Known = releasedata.AllKernels
	}
	reg.Release = reg.WithKernels(func() *registry.Kernels { return kernels })
	r.kernels, err = releasedata.KernelRows(reg)
	return r, err
}

func readOps(path string) (*registry.Registry, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	reg, err := registry.Read(path, bytes.NewReader(data), registry.ReadOptions{})
	if err != nil || len(reg.Warnings) == 0 || reg.Header.Version != "" {
		return reg, err
	}
	// The ops.pbtxt of 0.10 and of 1.1 each hold a copy of one op under the name
	// of an earlier one. The earlier is what the release has.
	ops, _, err := registry.ReadVersions(path, bytes.NewReader(data), registry.ReadOptions{})
	slices.Reverse(ops)
	log.Printf("%s: of two ops with one name, kept the first", path)
	return registry.New(reg.Release, ops), err
}
