package main

import (
	"math"
	"os"
	"os/exec"
	"runtime"
	"runtime/debug"
	"strings"
	"testing"
	"testing/fstest"
)

func TestTheLowestLimitOfAControlGroupCounts(t *testing.T) {
	for name, c := range map[string]struct {
		groups string
		files  map[string]string
		want   uint64
	}{
		"no limit":    {"0::/a\n", map[string]string{"a/memory.max": "max\n"}, math.MaxUint64},
		"a container": {"0::/\n", map[string]string{"memory.max": "600\n"}, 600},
		"a parent":    {"0::/a/b\n", map[string]string{"a/memory.max": "500\n", "a/b/memory.max": "700\n"}, 500},
		"version 1":   {"5:cpu,cpuacct:/x\n4:memory:/docker/x\n", map[string]string{"memory/memory.limit_in_bytes": "400\n"}, 400},
	} {
		root := fstest.MapFS{"proc/self/cgroup": {Data: []byte(c.groups)}}
		for path, text := range c.files {
			root["sys/fs/cgroup/"+path] = &fstest.MapFile{Data: []byte(text)}
		}
		if got := cgroupLimit(root); got != c.want {
			t.Errorf("%s: got %d, want %d", name, got, c.want)
		}
	}
}

func TestNothingIsTunedUnderALimitOfTheProcess(t *testing.T) {
	const variable = "OPCOMPAT_UNDER_ULIMIT"
	if os.Getenv(variable) != "" {
		if percent := debug.SetGCPercent(100); percent != 100 {
			t.Errorf("the heap may grow by %d%%", percent)
		}
		return
	}
	child := exec.CommandContext(t.Context(), "sh", "-c", `unset GOGC; ulimit -d 600000 && exec "$0" -test.v -test.run="$1"`, os.Args[0], t.Name())
	child.Env = append(os.Environ(), variable+"=1")
	if output, err := child.CombinedOutput(); err != nil || !strings.Contains(string(output), "--- PASS") {
		t.Errorf("%v\n%s", err, output)
	}
}

func TestAHeapThatIsLargeForItsRoomGetsTheUsualPace(t *testing.T) {
	runtime.GC()
	if pace(1, false); debug.SetGCPercent(100) != 100 {
		t.Error("it may still triple")
	}
}
