package registry_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/opcompat/opcompat/internal/testkit/capped"
	"github.com/opcompat/opcompat/registry"
)

func numbered(format string, n int) string {
	var b strings.Builder
	for i := range n {
		fmt.Fprintf(&b, format, i)
	}
	return b.String()
}

func TestLimits(t *testing.T) {
	nested := field(1, "f")
	for range 50 {
		nested = field(2, field(1, "a"), field(2, field(10, nested)))
	}
	crowded := field(1, field(1, "A"), strings.Repeat(field(4, field(1, "a")), 1999))
	for name, c := range map[string]struct {
		want    string
		content func() string
	}{
		"decompressed size": {"larger than the limit of 128 MiB", func() string { return strings.Repeat(gzipped(strings.Repeat(" ", 1<<20)), 129) }},
		"text nesting":      {"nested more than 100 deep", func() string { return "op { name: 'A' " + strings.Repeat("a { ", 1<<20) }},
		"binary nesting":    {"is no OpDef", func() string { return field(1, field(1, "A"), field(4, field(1, "a"), field(3, field(10, nested)))) }},
		"members as text":   {"limit of 2000 inputs", func() string { return "op { name: 'A' " + numbered("attr { name: 'a%d' type: 'int' } ", 2001) + "}" }},
		"members as binary": {"limit of 2000 inputs", func() string { return field(1, field(1, "A"), strings.Repeat(field(4, field(1, "a")), 2001)) }},
		"entries":           {"limit of 2000000 inputs", func() string { return strings.Repeat(crowded, 1001) }},
		"ops":               {"limit of 200000 ops", func() string { return strings.Repeat(field(1, field(1, "A")), 200_001) }},
		"a long list":       {"limit of 2000000 values", func() string { return "op { name: 'A' x: [" + strings.Repeat("1,", 2_000_000) + "1] }" }},
		"a large member":    {"limit of 4 MiB", func() string { return "op { name: 'A' summary: '" + strings.Repeat("x", 4<<20) + "' }" }},
		"unknown fields": {"limit of 16 MiB", func() string {
			return "op { name: 'A' }" + strings.Repeat("x", 100) + ": [" + strings.Repeat("1,", 150_000) + "1]"
		}},
		"unknown in ops": {"limit of 16 MiB", func() string {
			return strings.Repeat(field(1, field(1, "A"), field(99, strings.Repeat("x", 1<<20))), 17)
		}},
		"unknown in attrs": {"limit of 16 MiB", func() string {
			return field(1, field(1, "A"), strings.Repeat(field(4, field(1, "a"), field(3, strings.Repeat("\x98\x06\x01", 1000))), 1000))
		}},
		"unknown and repeated": {"limit of 16 MiB", func() string { return numbered("op { name: \"A%d\" x: '"+strings.Repeat("x", 1<<20)+"' }", 17) }},
		"an endless name":      {"where an op should start", func() string { return "op { name: 'A' }\n" + strings.Repeat("x", 1<<20) + ": [1, 1]" }},
	} {
		t.Run(name, func(t *testing.T) {
			capped.Run(t, func(t *testing.T) {
				_, err := read(c.content())
				if wantError(t, err, c.want); err != nil && len(err.Error()) > 300 {
					t.Errorf("the message has %d bytes", len(err.Error()))
				}
			})
		})
	}
}

func TestLimitsOfKernels(t *testing.T) {
	const kernel = `kernel { op: "Pool" device_type: "CPU" `
	for want, content := range map[string]func() string{
		"limit of 32 MiB":        func() string { return strings.Repeat(gzipped(strings.Repeat(" ", 1<<20)), 33) },
		"limit of 10000 kernels": func() string { return strings.Repeat(kernel+"}", 10_001) },
		"of 100 constraints":     func() string { return kernel + numbered(`constraint { name: "T%d" }`, 101) + "}" },
	} {
		t.Run(want, func(t *testing.T) {
			capped.Run(t, func(t *testing.T) {
				_, err := registry.ReadKernels("kernels", strings.NewReader(content()), parse(t, kernelOps))
				wantError(t, err, want)
			})
		})
	}
}

func TestLargeFileIsRefusedUnread(t *testing.T) { capped.Run(t, readLargeFile) }

func readLargeFile(t *testing.T) {
	f, err := os.Create(filepath.Join(t.TempDir(), "sparse"))
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = f.Close() }()
	if err := f.Truncate(129 << 20); err != nil {
		t.Fatal(err)
	}
	_, err = registry.Read("ops", f, registry.ReadOptions{})
	wantError(t, err, "larger than the limit of 128 MiB")
	if offset, _ := f.Seek(0, 1); offset > 1<<20 {
		t.Errorf("%d bytes were read", offset)
	}
}

func TestRecoveryHasALimit(t *testing.T) {
	capped.Run(t, func(t *testing.T) {
		_, err := recovered("Some prose.\n" + twoOps + strings.Repeat(" ", 16<<20))
		wantError(t, err, "limit of 16 MiB for recovery")
	})
}

// BenchmarkHostile reads inputs that a careless reader would take quadratic
// time on. Each one's MB/s is the same at both sizes.
func BenchmarkHostile(b *testing.B) {
	for name, build := range map[string]func(n int) string{
		"ops":      func(n int) string { return numbered("op { name: 'A%d' attr { name: 'T' type: 'type' } }\n", n) },
		"one line": func(n int) string { return "Some prose " + numbered("op { name: 'A%d' } and ", n) },
		"repeats": func(n int) string {
			return "op { name: 'A' summary: '" + strings.Repeat("x", 20*n) + "' }" + strings.Repeat("op { name: 'A' }", n)
		},
		"allowed values": func(n int) string {
			list := "list { " + numbered("s: '%d' ", n) + "}"
			return "op { name: 'A' attr { name: 'a' type: 'list(string)' default_value { " + list + " } allowed_values { " + list + " } } }"
		},
		"unknown fields": func(n int) string { return "op { name: 'A' " + numbered("f%d: 1\n", n) + "}" },
		"broken string":  func(n int) string { return "op { name: 'A' summary: '" + strings.Repeat("word\n", n) + "' }" },
	} {
		for _, n := range []int{2_000, 20_000} {
			b.Run(fmt.Sprint(name, "/", n), func(b *testing.B) {
				text := build(n)
				b.SetBytes(int64(len(text)))
				for b.Loop() {
					if _, err := recovered(text); err != nil {
						b.Fatal(err)
					}
				}
			})
		}
	}
}
