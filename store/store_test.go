package store_test

import (
	"bytes"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/opcompat/opcompat/registry"
	"github.com/opcompat/opcompat/store"
)

const (
	blur     = `op { name: "Blur" input_arg { name: "x" type: DT_FLOAT description: "An image." } summary: "Blurs." }`
	sharpen  = `op { name: "Sharpen" attr { name: "by" type: "int" } }`
	sharpen2 = `op { name: "Sharpen" attr { name: "by" type: "int" default_value { i: 1 } } deprecation { version: 9 } }`
	newNames = `op { name: "Next" input_arg { name: "x" type: DT_FLOAT2 } is_pure: true } producer_name: "next"`
	// newNumbers is a binary OpList with field 99 in an op, and field 9 beside it.
	newNumbers = "\n\x06\n\x01A\x98\x06\x01" + "\x4a\x04next"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func release(version, content string) *registry.Registry {
	reg := must(registry.Read("ops.pbtxt", strings.NewReader(content), registry.ReadOptions{}))
	reg.Name, reg.Version = "lib", version
	return reg
}

func create(t testing.TB, releases ...*registry.Registry) (*store.Store, string) {
	t.Helper()
	path := filepath.Join(t.TempDir(), "a store #1 100%.db")
	s := must(store.Create(path))
	t.Cleanup(func() { _ = s.Close() })
	for _, reg := range releases {
		if _, outcome, err := s.Add(t.Context(), reg, false); err != nil || outcome != store.Added {
			t.Fatal(outcome, err)
		}
	}
	return s, path
}

// query runs plain SQL, as a user would, and returns each row as one string.
func query(t testing.TB, path, statement string) (rows []string) {
	t.Helper()
	db := must(sql.Open("sqlite", path))
	defer func() { _ = db.Close() }()
	result := must(db.Query(statement))
	for result.Next() {
		var row string
		if err := result.Scan(&row); err != nil {
			t.Fatal(err)
		}
		rows = append(rows, row)
	}
	if err := errors.Join(result.Err(), result.Close()); err != nil {
		t.Fatal(err)
	}
	return rows
}

func sameContent(t *testing.T, got, want *registry.Registry) {
	t.Helper()
	if !slices.EqualFunc(got.Ops(), want.Ops(), (*registry.Op).Equal) || !bytes.Equal(got.Extra, want.Extra) {
		t.Errorf("%s is not what was added", got.Release)
	}
}

func TestEveryFieldComesBack(t *testing.T) {
	for _, content := range []string{blur + sharpen2, newNames, newNumbers} {
		want := release("1.0", content)
		want.GraphDefVersion, want.DataTypes, want.Approximate = 27, []registry.DataType{1, 77}, true
		_, path := create(t, want)
		s := must(store.Open(path))
		got := must(s.Load("LIB", "v1.0.0"))
		sameContent(t, got, want)
		want.File = ""
		if diff := cmp.Diff(want.Release, got.Release); diff != "" {
			t.Error(diff)
		}
		_ = s.Close()
	}
}

func TestVersionsAreOrderedWhateverTheOrderOfAdding(t *testing.T) {
	want := []string{"0.9.0", "1.9", "1.10.0-rc1", "1.10.0", "2"}
	s, _ := create(t, release(want[3], blur), release(want[4], blur), release(want[0], blur), release(want[2], blur), release("v"+want[1], blur))
	var got []string
	for _, snapshot := range must(s.List("lib")) {
		got = append(got, snapshot.Version)
	}
	if !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestDefinitionsAreStoredOnceAndLeaveWithTheirLastSnapshot(t *testing.T) {
	s, path := create(t, release("1", blur+sharpen), release("2", blur+sharpen2))
	const stored = `SELECT op FROM definitions ORDER BY op`
	if got := query(t, path, stored); !slices.Equal(got, []string{"Blur", "Sharpen", "Sharpen"}) {
		t.Errorf("got the definitions %v", got)
	}
	if must(s.Load("lib", "1")).Op("Blur") != must(s.Load("lib", "2")).Op("Blur") {
		t.Error("a shared definition was decoded twice")
	}
	must(s.Remove(t.Context(), "lib", "2"))
	if got := query(t, path, stored); !slices.Equal(got, []string{"Blur", "Sharpen"}) {
		t.Errorf("got the definitions %v", got)
	}
	sameContent(t, must(s.Load("lib", "1")), release("1", blur+sharpen))
	if _, err := s.Load("lib", "2"); !errors.Is(err, store.ErrNotFound) {
		t.Errorf("got %v for the removed snapshot", err)
	}
}

func TestSnapshotIsImmutable(t *testing.T) {
	withVersion := func(n int) *registry.Registry {
		reg := release("1.0", blur+sharpen)
		reg.GraphDefVersion = n
		return reg
	}
	s, _ := create(t, withVersion(5))
	for _, same := range []*registry.Registry{withVersion(5), release("1.0.0", sharpen+blur)} {
		if held, outcome, err := s.Add(t.Context(), same, true); err != nil || outcome != store.Unchanged || held.GraphDefVersion != 5 {
			t.Errorf("the same content: got %v, %v", outcome, err)
		}
	}
	newDocs := release("1.0.0", strings.Replace(blur, "Blurs", "Smears", 1)+sharpen)
	for _, other := range []*registry.Registry{withVersion(6), newDocs, release("1", blur+sharpen+`extra: 1`)} {
		if _, _, err := s.Add(t.Context(), other, false); !errors.Is(err, store.ErrConflict) {
			t.Errorf("other content: got %v", err)
		}
	}
	sameContent(t, must(s.Load("lib", "1.0")), withVersion(5))
	if _, outcome, err := s.Add(t.Context(), newDocs, true); err != nil || outcome != store.Replaced || len(must(s.List(""))) != 1 {
		t.Errorf("forced: got %v, %v", outcome, err)
	}
	sameContent(t, must(s.Load("lib", "1.0")), newDocs)
}

func TestCancelledAddLeavesNothing(t *testing.T) {
	s, _ := create(t)
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, _, err := s.Add(ctx, release("1", blur), false); !errors.Is(err, context.Canceled) || len(must(s.List(""))) != 0 {
		t.Errorf("got %v", err)
	}
}

func TestViews(t *testing.T) {
	approximate := release("4", sharpen2)
	approximate.Approximate = true
	_, path := create(t, release("3", blur+sharpen2), approximate, release("1", blur+sharpen), release("2", sharpen))
	got := query(t, path, `SELECT version || ' ' || op || ' ' || change FROM changes ORDER BY position, op`)
	want := []string{"1 Blur added", "1 Sharpen added", "2 Blur removed", "3 Blur added", "3 Sharpen changed", "4 Blur not known"}
	if !slices.Equal(got, want) {
		t.Errorf("got the changes %q", got)
	}
	got = query(t, path, `SELECT signature || ' ' || ifnull(deprecated_at, '-') FROM ops WHERE version = '3' ORDER BY op`)
	if want := []string{"(x: float) -> () -", "() -> (); by: int = 1 9"}; !slices.Equal(got, want) {
		t.Errorf("got the ops %q", got)
	}
}

func TestOtherFilesAreRefusedUntouched(t *testing.T) {
	database := func(base, statement string) string {
		query(t, base, statement)
		return string(must(os.ReadFile(base)))
	}
	_, newer := create(t, release("1", blur))
	for _, c := range []struct{ content, want string }{
		{"\n", "not an opcompat store"},
		{blur, "not an opcompat store"},
		{database(filepath.Join(t.TempDir(), "db"), `CREATE TABLE snapshots (x)`), "not an opcompat store"},
		{database(filepath.Join(t.TempDir(), "db"), `PRAGMA journal_mode = wal; CREATE TABLE notes (x)`), "not an opcompat store"},
		{database(newer, `PRAGMA user_version = 4`), "format 4, from a newer opcompat"},
	} {
		dir := t.TempDir()
		path := filepath.Join(dir, "file")
		if err := os.WriteFile(path, []byte(c.content), 0o600); err != nil {
			t.Fatal(err)
		}
		for _, open := range []func(string) (*store.Store, error){store.Open, store.Create} {
			if _, err := open(path); err == nil || !strings.Contains(err.Error(), c.want) {
				t.Errorf("%.20q: got %v, want %q", c.content, err, c.want)
			}
		}
		if string(must(os.ReadFile(path))) != c.content || len(must(os.ReadDir(dir))) != 1 {
			t.Errorf("%.20q was touched", c.content)
		}
	}
}

func TestOpenCreatesNothing(t *testing.T) {
	dir := t.TempDir()
	if _, err := store.Open(filepath.Join(dir, "db")); !errors.Is(err, fs.ErrNotExist) || len(must(os.ReadDir(dir))) != 0 {
		t.Errorf("got %v", err)
	}
}

// TestFormat1 reads a store that the first release wrote. The file never changes.
func TestFormat1(t *testing.T) {
	path := filepath.Join(t.TempDir(), "db")
	if err := os.WriteFile(path, must(os.ReadFile("testdata/format-1.db")), 0o600); err != nil {
		t.Fatal(err)
	}
	s := must(store.Open(path))
	defer func() { _ = s.Close() }()
	for i, content := range []string{blur + sharpen, blur + sharpen2, newNames, newNumbers} {
		want := release(fmt.Sprintf("1.%d.0", i), content)
		got := must(s.Load("lib", want.Version))
		if sameContent(t, got, want); got.GraphDefVersion != 10+i || !slices.Equal(got.DataTypes, []registry.DataType{1, 3}) {
			t.Errorf("got %+v", got.Release)
		}
		if _, outcome, err := s.Add(t.Context(), want, false); err != nil || outcome != store.Unchanged {
			t.Errorf("adding %s again: got %v, %v", want.Version, outcome, err)
		}
	}
}
