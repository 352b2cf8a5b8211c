package main

import (
	"archive/zip"
	"bytes"
	"cmp"
	"crypto/sha256"
	"debug/buildinfo"
	"encoding/base64"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"

	"github.com/opcompat/opcompat/internal/base/staged"
)

const sources = "python/src"

// platforms has the wheel tags of each system. The binary is static, so one
// serves every Linux. The oldest macOS is the oldest that Go supports.
var platforms = map[string]string{
	"linux/amd64":   "manylinux2014_x86_64.manylinux_2_17_x86_64.musllinux_1_1_x86_64",
	"linux/arm64":   "manylinux2014_aarch64.manylinux_2_17_aarch64.musllinux_1_1_aarch64",
	"darwin/amd64":  "macosx_12_0_x86_64",
	"darwin/arm64":  "macosx_12_0_arm64",
	"windows/amd64": "win_amd64",
	"windows/arm64": "win_arm64",
}

const metadata = `Metadata-Version: 2.1
Name: opcompat
Version: %s
Summary: Keep TensorFlow graphs working while the ops under them change
Requires-Python: >=3.7
Classifier: Typing :: Typed
Description-Content-Type: text/markdown

%s`

func localWheel(folder string, editable bool) error {
	binary, err := build("", runtime.GOOS, runtime.GOARCH)
	if err != nil {
		return err
	}
	info, err := buildinfo.Read(bytes.NewReader(binary))
	if err != nil {
		return err
	}
	wheel, err := wheelFor(binary, strings.TrimPrefix(info.Main.Version, "v"), runtime.GOOS, runtime.GOARCH, editable)
	if err != nil {
		return err
	}
	fmt.Println(wheel.Name)
	return write(folder, wheel)
}

var (
	semver = regexp.MustCompile(`^(\d+(?:\.\d+)*)(?:-([^+]*))?(?:\+(.*))?$`)
	// pseudo ends the version that Go gives to a commit without a tag.
	pseudo     = regexp.MustCompile(`(\d{14})-([0-9a-f]{12})$`)
	preRelease = regexp.MustCompile(`^(?:(a)lpha|(b)eta|(rc))\.?(\d*)$`)
	separators = regexp.MustCompile(`[^a-z0-9]+`)
)

// pythonVersion spells a Go version as PEP 440 does, so that pip sorts them alike.
func pythonVersion(number string) string {
	parts := semver.FindStringSubmatch(strings.ToLower(number))
	if parts == nil { // "(devel)", outside git
		return "0.0.0.dev0"
	}
	version, pre, local := parts[1], parts[2], parts[3]
	if m := pseudo.FindStringSubmatch(pre); m != nil {
		version, local = version+".dev"+m[1], "g"+m[2]+"."+local
	} else if m := preRelease.FindStringSubmatch(pre); m != nil {
		version += m[1] + m[2] + m[3] + cmp.Or(m[4], "0")
	} else if pre != "" {
		version, local = version+".dev0", pre+"."+local
	}
	return strings.TrimSuffix(version+"+"+strings.Trim(separators.ReplaceAllString(local, "."), "."), "+")
}

type member struct {
	name string
	data []byte
	mode fs.FileMode
}

// wheelFor packs the Python package, and the binary as a script: the command
// then starts without Python.
func wheelFor(binary []byte, number, system, arch string, editable bool) (staged.File, error) {
	name, platform := "opcompat-"+pythonVersion(number), cmp.Or(platforms[system+"/"+arch], "any")
	members, err := packageFiles(editable)
	if err != nil {
		return staged.File{}, err
	}
	readme, err := os.ReadFile("README.md")
	if err != nil {
		return staged.File{}, err
	}
	program, info := name+".data/scripts/opcompat", name+".dist-info/"
	if system == "windows" {
		program += ".exe"
	}
	wheel := "Wheel-Version: 1.0\nGenerator: opcompat\nRoot-Is-Purelib: false\n"
	for tag := range strings.SplitSeq(platform, ".") {
		wheel += "Tag: py3-none-" + tag + "\n"
	}
	members = append(members, member{program, binary, 0o755},
		member{info + "METADATA", fmt.Appendf(nil, metadata, pythonVersion(number), readme), 0o644}, member{info + "WHEEL", []byte(wheel), 0o644})
	for _, notice := range matching("LICENSE*", "NOTICE*") {
		data, err := os.ReadFile(notice)
		if err != nil {
			return staged.File{}, err
		}
		members = append(members, member{info + notice, data, 0o644})
	}
	var record []byte
	for _, m := range members {
		digest := sha256.Sum256(m.data)
		record = fmt.Appendf(record, "%s,sha256=%s,%d\n", m.name, base64.RawURLEncoding.EncodeToString(digest[:]), len(m.data))
	}
	content, err := packMembers(append(members, member{info + "RECORD", append(record, info+"RECORD,,\n"...), 0o644}))
	return staged.File{Name: name + "-py3-none-" + platform + ".whl", Content: content}, err
}

func packageFiles(editable bool) (members []member, err error) {
	if editable {
		folder, err := filepath.Abs(sources)
		return []member{{"opcompat.pth", []byte(folder + "\n"), 0o644}}, err
	}
	tree := os.DirFS(sources)
	err = fs.WalkDir(tree, "opcompat", func(name string, _ fs.DirEntry, err error) error {
		if err != nil || path.Ext(name) != ".py" && path.Ext(name) != ".typed" {
			return err
		}
		data, err := fs.ReadFile(tree, name)
		members = append(members, member{name, data, 0o644})
		return err
	})
	return members, err
}

// packMembers is packZip in a given order and without folders, as a wheel wants.
func packMembers(members []member) ([]byte, error) {
	var packed bytes.Buffer
	archive := zip.NewWriter(&packed)
	for _, m := range members {
		header := &zip.FileHeader{Name: m.name, Method: zip.Deflate, Modified: stamp}
		header.SetMode(m.mode)
		w, err := archive.CreateHeader(header)
		if err == nil {
			_, err = w.Write(m.data)
		}
		if err != nil {
			return nil, err
		}
	}
	if err := archive.Close(); err != nil {
		return nil, err
	}
	return withoutDescriptors(packed.Bytes())
}

// withoutDescriptors moves each member's sizes from a data descriptor, which Go
// writes and PyPI rejects, into its header.
func withoutDescriptors(packed []byte) ([]byte, error) {
	from, err := zip.NewReader(bytes.NewReader(packed), int64(len(packed)))
	if err != nil {
		return nil, err
	}
	var plain bytes.Buffer
	to := zip.NewWriter(&plain)
	for _, f := range from.File {
		f.Flags &^= hasDescriptor
		if err := to.Copy(f); err != nil {
			return nil, err
		}
	}
	err = to.Close()
	return plain.Bytes(), err
}

// hasDescriptor is the flag of a ZIP member whose sizes follow its data.
const hasDescriptor = 1 << 3
