package serve

import (
	"bytes"
	"encoding/binary"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/syndtr/goleveldb/leveldb/util"
	"google.golang.org/protobuf/encoding/protowire"

	"github.com/opcompat/opcompat/graph"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func write(t *testing.T, path string, content []byte) {
	t.Helper()
	check(t, os.MkdirAll(filepath.Dir(path), 0o777))
	check(t, os.WriteFile(path, content, 0o666))
}

// request returns the record of a log that has a signature's name at the end of a path of fields.
func request(signature string, path ...protowire.Number) []byte {
	log := []byte(signature)
	for _, number := range slices.Backward(path) {
		log = protowire.AppendBytes(protowire.AppendTag(nil, number, protowire.BytesType), log)
	}
	summed := func(data []byte) []byte { return binary.LittleEndian.AppendUint32(data, util.NewCRC(data).Value()) }
	return append(summed(binary.LittleEndian.AppendUint64(nil, uint64(len(log)))), summed(log)...)
}

func TestOnlyWarmupRequestsForSignaturesThatStayAreKept(t *testing.T) {
	good := slices.Concat(request("kept", 6, 1, 1, 3), request("kept", 2, 1, 1, 3), request("kept", 4, 1, 1, 1, 3))
	for name, c := range map[string]struct {
		file, want []byte
		dropped    int
	}{
		"all stay":        {good, good, 0},
		"others":          {slices.Concat(request("gone", 6, 1, 1, 3), good, request("gone", 4, 1, 1, 1, 3)), good, 2},
		"the default":     {slices.Concat(request("", 6, 1), request("", 3, 1, 1, 3), good), good, 2},
		"a Session's run": {slices.Concat(good, request("kept", 5, 1, 1, 3)), good, 1},
		"cut short":       {slices.Concat(good, good[:20]), good, 1},
		"no records":      {[]byte("stand-in for some requests"), nil, 1},
	} {
		folder, out := t.TempDir(), filepath.Join(t.TempDir(), "out")
		check(t, os.CopyFS(folder, os.DirFS("../freeze/testdata/control")))
		write(t, filepath.Join(folder, warmupFile), c.file)
		m, err := graph.Open(folder)
		check(t, err)
		dropped, err := FilterWarmup(m, func(key string) bool { return key == "kept" })
		check(t, err)
		check(t, m.Save(t.Context(), out, graph.SaveOptions{}))
		check(t, m.Close())
		if got, err := os.ReadFile(filepath.Join(out, warmupFile)); dropped != c.dropped || !bytes.Equal(got, c.want) || (err != nil) != (c.want == nil) {
			t.Errorf("%s: dropped %d, and kept %q, %v", name, dropped, got, err)
		}
	}
}

func TestOnlyFilesNearbyTravel(t *testing.T) {
	root := t.TempDir()
	at := func(name string) string { return filepath.Join(root, name) }
	for _, name := range []string{"work/words.txt", "work/.git/config", "model/beside.txt", "private/key"} {
		write(t, at(name), nil)
	}
	t.Chdir(at("work"))
	want := map[string]string{
		"words.txt": "words.txt", at("work/words.txt"): at("work/words.txt"), "beside.txt": at("model/beside.txt"),
		"absent.txt": "", ".git/config": "", "../private/key": "", at("private/key"): "", at("work"): "",
	}
	if os.Symlink(at("private/key"), "link") == nil {
		want["link"] = ""
	}
	for name, path := range want {
		if got := Locate(&graph.Model{File: at("model/frozen.pb")}, name); got != path {
			t.Errorf("%s: got %q, want %q", name, got, path)
		}
	}
}
