package store_test

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"strings"
	"testing"

	"github.com/opcompat/opcompat/internal/testkit/capped"
	"github.com/opcompat/opcompat/store"
)

func TestDamageIsNoticedAndMendedByForce(t *testing.T) {
	for _, statement := range []string{
		`DELETE FROM members WHERE definition = 1`,
		`DELETE FROM definitions WHERE id = 1`,
		`UPDATE definitions SET body = CAST(replace(body, 'Blurs', 'Burls') AS BLOB)`,
		`UPDATE definitions SET body = x'ff'`,
		`UPDATE definitions SET encoding = 'text'`,
		`UPDATE snapshots SET added = 'today'`,
		`UPDATE snapshots SET op_count = 'many'`,
		`UPDATE snapshots SET extra = x'4801'`,
		`UPDATE snapshots SET source = '{'`,
		`UPDATE kernels SET body = x'ff'`,
	} {
		want := withKernels(release("1", blur+sharpen), onBoth)
		s, path := create(t, want, release("2", blur+sharpen))
		query(t, path, statement)
		if _, err := s.Load("lib", "1"); err == nil || !strings.Contains(err.Error(), "the store is damaged") {
			t.Errorf("%s: got %v", statement, err)
		}
		if _, _, err := s.Add(t.Context(), want, false); err == nil || !strings.Contains(err.Error(), "lib@1 REGISTRY --force") {
			t.Errorf("%s: adding it again gives %v", statement, err)
		}
		if _, outcome, err := s.Add(t.Context(), want, true); err != nil || outcome != store.Replaced {
			t.Fatalf("%s: got %v, %v", statement, outcome, err)
		}
		got := must(s.Load("lib", "1"))
		sameContent(t, got, want)
		sameKernels(t, got, want)
	}
}

func TestMendingKeepsTheFactsAndMendsWhatIsShared(t *testing.T) {
	want := withKernels(release("1", blur+sharpen), onBoth)
	want.GraphDefVersion = 27
	s, path := create(t, want, release("2", blur))
	query(t, path, `UPDATE definitions SET body = x'ff' WHERE op = 'Blur'`)
	if _, _, err := s.Add(t.Context(), release("1", blur+sharpen), true); err != nil {
		t.Fatal(err)
	}
	got := must(s.Load("lib", "1"))
	if sameKernels(t, got, want); got.GraphDefVersion != 27 {
		t.Errorf("got the GraphDef version %d", got.GraphDefVersion)
	}
	sameContent(t, must(s.Load("lib", "2")), release("2", blur))
}

func TestNewSnapshotDoesNotInheritDamage(t *testing.T) {
	s, path := create(t, release("1", blur))
	query(t, path, `UPDATE definitions SET body = x'ff'`)
	if _, _, err := s.Add(t.Context(), release("2", blur), false); err != nil {
		t.Fatal(err)
	}
	sameContent(t, must(s.Load("lib", "2")), release("2", blur))
}

func TestKernelsThatExpandWithoutEndAreDamage(t *testing.T) {
	capped.Run(t, func(t *testing.T) {
		var member bytes.Buffer
		w := gzip.NewWriter(&member)
		if must(w.Write(make([]byte, 16<<20))); w.Close() != nil {
			t.Fatal("cannot compress")
		}
		s, path := create(t, withKernels(release("1", blur+sharpen), onBoth))
		query(t, path, fmt.Sprintf(`UPDATE kernels SET body = x'%x'`, bytes.Repeat(member.Bytes(), 256))) // 4 GiB
		if _, err := s.Load("lib", "1"); err == nil || !strings.Contains(err.Error(), "the store is damaged") {
			t.Errorf("got %v", err)
		}
	})
}
