// Package capped runs a test in a process of its own, under a cap on memory and
// time. It is for inputs at or past a limit: if the limit stops holding, the test
// fails, and does not take the machine with it.
package capped

import (
	"context"
	"os"
	"os/exec"
	"regexp"
	"runtime/metrics"
	"strings"
	"testing"
	"time"
)

// The caps are far above what a refusal costs, and far below what a missed one does.
const (
	maxBytes = 3 << 30
	maxTime  = 2 * time.Minute
	variable = "OPCOMPAT_CAPPED_TEST"
)

// Run starts the test binary again for this one test, and calls body there. It
// must be the only thing that the test or subtest does.
func Run(t *testing.T, body func(t *testing.T)) {
	t.Helper()
	if os.Getenv(variable) == t.Name() {
		go watchMemory()
		body(t)
		return
	}
	parts := strings.Split(t.Name(), "/")
	for i, part := range parts {
		parts[i] = "^" + regexp.QuoteMeta(part) + "$"
	}
	ctx, cancel := context.WithTimeout(t.Context(), maxTime)
	defer cancel()
	self, err := os.Executable()
	if err != nil {
		t.Fatal(err)
	}
	child := exec.CommandContext(ctx, self, "-test.v", "-test.run="+strings.Join(parts, "/"))
	child.Env = append(os.Environ(), variable+"="+t.Name())
	switch output, err := child.CombinedOutput(); {
	case ctx.Err() != nil:
		t.Fatalf("the test did not end within %s", maxTime)
	case err == nil && strings.Contains(string(output), "--- SKIP: "+t.Name()+" "):
		t.Skipf("%s", output)
	case err != nil || !strings.Contains(string(output), "--- PASS: "+t.Name()+" "):
		t.Fatalf("%v\n%.4000s", err, output)
	}
}

// watchMemory asks Go's runtime, since only some systems enforce a limit on a process.
func watchMemory() {
	samples := []metrics.Sample{{Name: "/memory/classes/total:bytes"}, {Name: "/memory/classes/heap/released:bytes"}}
	for range time.Tick(5 * time.Millisecond) {
		if metrics.Read(samples); samples[0].Value.Uint64()-samples[1].Value.Uint64() > maxBytes {
			panic("the test is past its cap on memory")
		}
	}
}
