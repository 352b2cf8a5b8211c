// Embed_releases rebuilds the built-in TensorFlow releases in package history.
//
// Usage, from the project's root:
//
//	go run ./scripts/embed_releases FILE...
//
// Each FILE adds a release or replaces one, and the others stay as they are. A
// dump from dump_ops.py says which release it is. Any other OpList must be
// named tf-VERSION.pb or tf-VERSION.pbtxt and have a row in releases.tsv.
package main

import (
	"bytes"
	"errors"
	"flag"
	"fmt"
	"log"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/hashicorp/go-version"
	"github.com/natefinch/atomic"

	"github.com/opcompat/opcompat/internal/releasedata"
	"github.com/opcompat/opcompat/internal/releasename"
	"github.com/opcompat/opcompat/registry"
)

type release struct {
	registry.Release
	ops [][]byte
}

func main() {
	log.SetFlags(0)
	dir := flag.String("dir", "history", "the `folder` with releases.tsv and releases.bin")
	flag.Parse()
	if err := rebuild(*dir, flag.Args()); err != nil {
		log.Fatal(err)
	}
}

func rebuild(dir string, files []string) error {
	listPath, tablePath := filepath.Join(dir, "releases.tsv"), filepath.Join(dir, "releases.bin")
	known, err := readBuiltIn(listPath, tablePath)
	if err != nil {
		return err
	}
	for _, file := range files {
		if err := add(known, file); err != nil {
			return err
		}
	}
	var versions version.Collection
	for name := range known {
		v, err := version.NewVersion(name)
		if err != nil {
			return err
		}
		versions = append(versions, v)
	}
	slices.SortFunc(versions, (*version.Version).Compare)
	var list []registry.Release
	var ops [][][]byte
	for _, v := range versions {
		r := known[v.Original()]
		if r.ops == nil {
			return fmt.Errorf("no file was given for %s", r.Version)
		}
		list, ops = append(list, r.Release), append(ops, r.ops)
	}
	table, err := releasedata.Pack(ops)
	if err != nil {
		return err
	}
	return errors.Join(atomic.WriteFile(tablePath, bytes.NewReader(table)),
		atomic.WriteFile(listPath, strings.NewReader(releasedata.FormatList(list))))
}

// readBuiltIn returns the present releases by version. A row that was added at
// the end of the list has no ops yet.
func readBuiltIn(listPath, tablePath string) (map[string]release, error) {
	text, err := os.ReadFile(listPath)
	if err != nil {
		return nil, err
	}
	list, err := releasedata.ParseList(string(text))
	if err != nil {
		return nil, err
	}
	packed, err := os.ReadFile(tablePath)
	if err != nil {
		return nil, err
	}
	table, err := releasedata.Unpack(packed)
	if err != nil {
		return nil, err
	}
	known := map[string]release{}
	for i, facts := range list {
		r := release{Release: facts}
		for _, index := range table.Release(i) {
			r.ops = append(r.ops, table.AppendOp(nil, index))
		}
		known[r.Version] = r
	}
	return known, nil
}

func add(known map[string]release, file string) error {
	data, err := os.ReadFile(file)
	if err != nil {
		return err
	}
	named := strings.TrimSuffix(strings.TrimPrefix(filepath.Base(file), "tf-"), filepath.Ext(file))
	reg, err := registry.Read(file, bytes.NewReader(data), registry.ReadOptions{})
	if err != nil {
		return err
	}
	r := release{Release: reg.Header}
	if len(reg.Warnings) > 0 {
		// The ops.pbtxt of 0.10 and of 1.1 each hold a copy of one op under the
		// name of an earlier one. The earlier is what the release has.
		ops, _, err := registry.ReadVersions(file, bytes.NewReader(data), registry.ReadOptions{})
		if err != nil {
			return err
		}
		slices.Reverse(ops)
		reg = registry.New(reg.Release, ops)
		log.Printf("%s: of two ops with one name, kept the first", file)
	}
	if r.Version == "" {
		r.Release = known[named].Release
	}
	if r.Version == "" {
		return fmt.Errorf("%s is no dump, and releases.tsv has no row for %q: add one at its end", file, named)
	}
	for _, op := range reg.Ops() {
		wire, err := op.WithoutDocs().MarshalBinary()
		if err != nil {
			return err
		}
		r.ops = append(r.ops, wire)
	}
	maps.DeleteFunc(known, func(other string, _ release) bool { return releasename.SameLine(other, r.Version) })
	known[r.Version] = r
	return nil
}
