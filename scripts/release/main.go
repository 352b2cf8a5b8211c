// Release builds the archives and the wheels of a release, and their checksums.
//
// Usage, from the project's root:
//
//	go run ./scripts/release [-o FOLDER] VERSION
//	go run ./scripts/release [-o FOLDER] -wheel [-editable]
//
// The second form is what pip runs on a checkout. It builds one wheel, for this
// machine, and prints its name.
//
// The same source and Go version give the same bytes.
package main

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/gzip"
	"context"
	"crypto/sha256"
	"errors"
	"flag"
	"fmt"
	"io"
	"io/fs"
	"log"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"strings"
	"testing/fstest"
	"time"

	"github.com/hashicorp/go-version"

	"github.com/opcompat/opcompat/internal/base/staged"
)

const module = "github.com/opcompat/opcompat"

// stamp is every file's time: the earliest that a zip archive can hold.
var stamp = time.Date(1980, 1, 1, 0, 0, 0, 0, time.UTC)

func main() {
	log.SetFlags(0)
	folder := flag.String("o", "dist", "the `folder` to write")
	oneWheel := flag.Bool("wheel", false, "build only this machine's wheel, of the checkout as it is")
	editable := flag.Bool("editable", false, "with -wheel, import the Python package from the checkout")
	flag.Parse()
	if *oneWheel {
		if err := localWheel(*folder, *editable); err != nil {
			log.Fatal(err)
		}
		return
	}
	if _, err := version.NewSemver(flag.Arg(0)); err != nil || flag.NArg() != 1 {
		log.Fatal("usage: go run ./scripts/release [-o FOLDER] VERSION, such as v1.2.0")
	}
	if err := release(*folder, strings.TrimPrefix(flag.Arg(0), "v")); err != nil {
		log.Fatal(err)
	}
}

func release(folder, number string) error {
	var archives []staged.File
	var sums []byte
	for _, system := range []string{"darwin", "linux", "windows"} {
		for _, arch := range []string{"amd64", "arm64"} {
			binary, err := build(number, system, arch)
			if err != nil {
				return err
			}
			archive, archiveErr := archiveFor(binary, number, system, arch)
			wheel, wheelErr := wheelFor(binary, number, system, arch, false)
			if err := errors.Join(archiveErr, wheelErr); err != nil {
				return err
			}
			for _, f := range []staged.File{archive, wheel} {
				log.Print("built ", f.Name)
				archives, sums = append(archives, f), fmt.Appendf(sums, "%x  %s\n", sha256.Sum256(f.Content), f.Name)
			}
		}
	}
	return write(folder, append(archives, staged.File{Name: "SHA256SUMS", Content: sums})...)
}

func write(folder string, files ...staged.File) error {
	if err := os.MkdirAll(folder, 0o777); err != nil {
		return err
	}
	return staged.Write(context.Background(), folder, files...)
}

func archiveFor(binary []byte, number, system, arch string) (staged.File, error) {
	name, program, ending, pack := fmt.Sprintf("opcompat_%s_%s_%s", number, system, arch), "opcompat", ".tar.gz", packTar
	if system == "windows" {
		program, ending, pack = "opcompat.exe", ".zip", packZip
	}
	files := fstest.MapFS{name: {Mode: fs.ModeDir | 0o755, ModTime: stamp}, path.Join(name, program): {Data: binary, Mode: 0o755, ModTime: stamp}}
	for _, match := range matching("README.md", "CONTRIBUTING.md", "CHANGELOG.md", "LICENSE*", "NOTICE*", "docs/*.*", "docs/*/*.*") {
		data, err := os.ReadFile(match)
		if err != nil {
			return staged.File{}, err
		}
		files[path.Join(name, path.Dir(match))] = files[name]
		files[path.Join(name, match)] = &fstest.MapFile{Data: data, Mode: 0o644, ModTime: stamp}
	}
	var packed bytes.Buffer
	err := pack(&packed, files)
	return staged.File{Name: name + ending, Content: packed.Bytes()}, err
}

func matching(patterns ...string) (names []string) {
	for _, pattern := range patterns {
		matches, _ := fs.Glob(os.DirFS("."), pattern) // the patterns are valid
		names = append(names, matches...)
	}
	return names
}

// build leaves the version to Go, which takes it from git, if number is "".
func build(number, system, arch string) ([]byte, error) {
	scratch, err := os.MkdirTemp("", "opcompat-release")
	if err != nil {
		return nil, err
	}
	defer func() { _ = os.RemoveAll(scratch) }()
	out := filepath.Join(scratch, "program")
	linkerFlags := "-s -w"
	if number != "" {
		linkerFlags += " -X " + module + "/internal/cli.release=v" + number
	}
	cmd := exec.Command("go", "build", "-trimpath", "-ldflags", linkerFlags, "-o", out, module+"/cmd/opcompat")
	cmd.Env, cmd.Stderr = append(os.Environ(), "CGO_ENABLED=0", "GOOS="+system, "GOARCH="+arch), os.Stderr
	if err := cmd.Run(); err != nil {
		return nil, fmt.Errorf("building for %s/%s: %w", system, arch, err)
	}
	return os.ReadFile(out)
}

func packTar(w io.Writer, files fs.FS) error {
	compressed := gzip.NewWriter(w)
	archive := tar.NewWriter(compressed)
	return errors.Join(archive.AddFS(files), archive.Close(), compressed.Close())
}

func packZip(w io.Writer, files fs.FS) error {
	archive := zip.NewWriter(w)
	return errors.Join(archive.AddFS(files), archive.Close())
}
