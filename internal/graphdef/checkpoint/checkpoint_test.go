package checkpoint

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/syndtr/goleveldb/leveldb/table"

	"github.com/opcompat/opcompat/internal/testkit/sharedtest"
	"github.com/opcompat/opcompat/internal/wire/tfpb"
)

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// value returns the bytes of a tensor, with strings joined by commas.
func value(r *Reader, key, slice string) (string, error) {
	t, err := r.Tensor(key, slice)
	if err != nil {
		return "", err
	}
	if t.DType == tfpb.DataType_DT_STRING {
		all, err := t.Strings()
		return string(bytes.Join(all, []byte(","))), err
	}
	var out strings.Builder
	if n, err := t.WriteTo(&out); err != nil {
		return "", err
	} else if n != t.Size() || n != int64(out.Len()) {
		panic(fmt.Sprintf("wrote %d bytes, reported %d, promised %d", out.Len(), n, t.Size()))
	}
	return out.String(), nil
}

func everyValue(prefix string) (map[string]string, error) {
	r, err := Open(prefix)
	if err != nil {
		return nil, err
	}
	all := map[string]string{}
	for _, key := range r.Keys() {
		if all[key], err = value(r, key, ""); err != nil {
			return nil, err
		}
	}
	return all, nil
}

func raw[T uint8 | uint16 | int32 | int64 | float32](values ...T) string {
	data, _ := binary.Append(nil, binary.LittleEndian, values)
	return string(data)
}

func counting[T uint8 | int32](n T) string {
	var values []T
	for i := T(0); i < n; i++ {
		values = append(values, i)
	}
	return raw(values...)
}

func copyOfTestdata(t testing.TB) string {
	folder := t.TempDir()
	must(t, os.CopyFS(folder, os.DirFS("testdata")))
	return folder
}

// extracted writes all of a checkpoint anew, and returns the prefix.
func extracted(t *testing.T, prefix string) string {
	r, err := Open(prefix)
	must(t, err)
	x, err := r.Extract(r.Keys())
	must(t, err)
	var index, shard bytes.Buffer
	must(t, x.WriteIndex(t.Context(), &index))
	must(t, x.WriteShard(t.Context(), &shard))
	prefix = filepath.Join(t.TempDir(), "new")
	must(t, os.WriteFile(prefix+IndexSuffix, index.Bytes(), 0o666))
	must(t, os.WriteFile(prefix+ShardSuffix, shard.Bytes(), 0o666))
	return prefix
}

// copyAll copies each file of values, and requires that a copy which passes is exact.
func copyAll(t *testing.T, prefix string) error {
	r, err := Open(prefix)
	if err != nil {
		return err
	}
	copies, err := r.Copies()
	if err == nil && len(copies) == 0 {
		t.Errorf("%s has no file to copy", prefix)
	}
	for suffix, write := range copies {
		var copied bytes.Buffer
		if err := write(t.Context(), &copied); err != nil {
			return err
		}
		if data, _ := os.ReadFile(prefix + suffix); !bytes.Equal(copied.Bytes(), data) {
			t.Errorf("the copy of %s differs", prefix+suffix)
		}
	}
	return err
}

func TestACopyNoticesEveryDamagedByte(t *testing.T) {
	folder := copyOfTestdata(t)
	for _, name := range []string{"plain.data-00000-of-00001", "sliced.data-00001-of-00002", "variant.data-00000-of-00001"} {
		path := filepath.Join(folder, name)
		prefix := strings.TrimSuffix(path, filepath.Ext(path))
		must(t, copyAll(t, prefix))
		data, err := os.ReadFile(path)
		must(t, err)
		for i := range data {
			flipped := bytes.Clone(data)
			flipped[i] ^= 1 << (i % 8)
			for _, broken := range [][]byte{flipped, data[:i]} {
				must(t, os.WriteFile(path, broken, 0o666))
				if err := copyAll(t, prefix); err == nil || !strings.Contains(err.Error(), name+": the checkpoint is damaged") {
					t.Fatalf("%s at byte %d: got %v", name, i, err)
				}
			}
		}
		must(t, os.WriteFile(path, data, 0o666))
	}
	old := filepath.Join(folder, "v1.ckpt")
	data, err := os.ReadFile(old)
	must(t, err)
	must(t, os.WriteFile(old, bytes.Replace(data, []byte("sss"), []byte("sSs"), 1), 0o666))
	if err := copyAll(t, old); err == nil || !strings.Contains(err.Error(), "does not match its checksum") {
		t.Errorf("got %v", err)
	}
}

func TestValues(t *testing.T) {
	for prefix, want := range map[string]map[string]string{
		"plain": {"float": raw[float32](0, 1, 2, 3, 4, 5), "scalar": raw[int64](0), "empty": "",
			"half": raw[uint16](0, 0x3c00, 0x4000), "bool": "\x00\x01", "strings": ",s,ss,sss"},
		"sliced": {"grid": counting[int32](24), "words": ",s,ss,sss,ssss,sssss", "long": counting[uint8](200)},
	} {
		old := map[string]string{"plain": "v1.ckpt", "sliced": "v1-sliced"}[prefix]
		for _, prefix := range []string{"testdata/" + prefix, "testdata/" + old, extracted(t, "testdata/"+prefix), extracted(t, "testdata/"+old)} {
			if got, err := everyValue(prefix); err != nil || !maps.Equal(got, want) {
				t.Errorf("%s: got %q, %v, want %q", prefix, got, err, want)
			}
			must(t, copyAll(t, prefix))
		}
	}
}

func TestEverySliceOfASlicedTensor(t *testing.T) {
	for _, prefix := range []string{"sliced", "v1-sliced"} {
		t.Run(prefix, func(t *testing.T) { everySlice(t, "testdata/"+prefix) })
	}
}

func everySlice(t *testing.T, prefix string) {
	r, err := Open(prefix)
	must(t, err)
	for corners := range int32(4 * 4 * 6 * 6) {
		top, bottom, left, right := corners%4, corners/4%4, corners/16%6, corners/96
		if top > bottom || left > right {
			continue
		}
		var want []int32
		for i := range int32(24) {
			if top <= i/6 && i/6 <= bottom && left <= i%6 && i%6 <= right {
				want = append(want, i)
			}
		}
		slice := fmt.Sprintf("4 6 %d,%d:%d,%d", top, bottom-top+1, left, right-left+1)
		if got, err := value(r, "grid", slice); err != nil || got != raw(want...) {
			t.Errorf("%s: got %q, %v, want %v", slice, got, err, want)
		}
	}
	if got, err := value(r, "words", "2 3 1,1:-"); err != nil || got != "sss,ssss,sssss" {
		t.Errorf("got %q, %v", got, err)
	}
	for _, slice := range []string{"4 7 -:-", "4 6 3,2:-", "4 6 -", "4 6 a,b:-", "-"} {
		if _, err := value(r, "grid", slice); err == nil || !strings.Contains(err.Error(), "saved with this graph") {
			t.Errorf("%s: got %v", slice, err)
		}
	}
}

func TestNoDamageGivesOtherValues(t *testing.T) {
	folder := copyOfTestdata(t)
	for _, name := range []string{"plain.index", "plain.data-00000-of-00001", "sliced.index", "sliced.data-00001-of-00002"} {
		path := filepath.Join(folder, name)
		prefix := strings.TrimSuffix(path, filepath.Ext(path))
		want, err := everyValue(prefix)
		must(t, err)
		data, err := os.ReadFile(path)
		must(t, err)
		for i := range data {
			flipped := bytes.Clone(data)
			flipped[i] ^= 1 << (i % 8)
			for _, broken := range [][]byte{flipped, data[:i]} {
				must(t, os.WriteFile(path, broken, 0o666))
				// The padding of the footer means nothing.
				if got, err := everyValue(prefix); err == nil && !maps.Equal(got, want) || err != nil && !strings.Contains(err.Error(), name+": the checkpoint is damaged") {
					t.Fatalf("%s at byte %d: got %q, %v", name, i, got, err)
				}
			}
		}
		must(t, os.WriteFile(path, data, 0o666))
	}
}

func TestWhatIsNoCheckpoint(t *testing.T) {
	folder := copyOfTestdata(t)
	must(t, os.Remove(filepath.Join(folder, "sliced.data-00001-of-00002")))
	must(t, os.Remove(filepath.Join(folder, "v1-sliced-00001-of-00002")))
	must(t, os.WriteFile(filepath.Join(folder, "plain.data-00000-of-00001"), []byte("version https://git-lfs.github.com/spec/v1\n"), 0o666))
	for prefix, want := range map[string]string{
		"v1-sliced": "leave a gap", "make.py": "is no part of one", "variant": "does not read", "no/such": "index is missing",
		"sliced": "00001-of-00002: this shard of the checkpoint is missing", "plain": "git lfs pull",
	} {
		if _, err := everyValue(filepath.Join(folder, prefix)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", prefix, err, want)
		}
	}
}

func TestRealCheckpointsMatchTheirChecksums(t *testing.T) {
	count := 0
	must(t, filepath.WalkDir(sharedtest.Path(t, "public"), func(path string, _ fs.DirEntry, err error) error {
		if prefix, ok := strings.CutSuffix(path, ".index"); ok {
			count++
			_, err = everyValue(prefix)
			err = errors.Join(err, copyAll(t, prefix))
		}
		return err
	}))
	if count < 10 {
		t.Errorf("found only %d checkpoints", count)
	}
}

// A changed index rarely gets past its checksums, so one entry is also put into
// a table that is sound.
func FuzzCheckpoint(f *testing.F) {
	folder := copyOfTestdata(f)
	prefix := filepath.Join(folder, "sliced")
	index, err := os.ReadFile(prefix + ".index")
	must(f, err)
	entries, err := readIndex(prefix + ".index")
	must(f, err)
	for key, entry := range entries {
		f.Add(key, entry, "4 6 1,2:-")
	}
	f.Add("", index, "")
	f.Fuzz(func(t *testing.T, key string, data []byte, slice string) {
		must(t, os.WriteFile(prefix+".index", data, 0o666))
		_, _ = readIndex(prefix + ".index")
		changed := maps.Clone(entries)
		changed[key] = data
		var sound bytes.Buffer
		w := table.NewWriter(&sound, nil)
		for _, key := range slices.Sorted(maps.Keys(changed)) {
			must(t, w.Append([]byte(key), changed[key]))
		}
		must(t, w.Close())
		must(t, os.WriteFile(prefix+".index", sound.Bytes(), 0o666))
		if r, err := Open(prefix); err == nil {
			copies, _ := r.Copies()
			for _, write := range copies {
				_ = write(t.Context(), io.Discard)
			}
			for _, key := range r.Keys() {
				_, _ = value(r, key, "")
				_, _ = value(r, key, slice)
			}
		}
	})
}
