package main

import (
	"io/fs"
	"math"
	"os"
	"path"
	"runtime"
	"strconv"
	"strings"
	"syscall"
)

// useHugePages asks for huge pages under the next part of the heap. A run
// spends a quarter of its time in the faults of small ones. The runtime has no
// setting for this, so a block is marked, and then freed for the heap to reuse.
// Only what is touched becomes resident, but a limit of ulimit counts it all.
func useHugePages(size int) {
	if syscall.Madvise(make([]byte, size), syscall.MADV_HUGEPAGE) == nil {
		runtime.GC()
	}
}

// memoryRoom returns how many bytes the heap can count on. Under a limit on its
// address space or data that is none, since the runtime and its threads take an
// unknown part.
func memoryRoom() uint64 {
	for _, resource := range []int{syscall.RLIMIT_AS, syscall.RLIMIT_DATA} {
		var limit syscall.Rlimit
		if syscall.Getrlimit(resource, &limit) != nil || limit.Cur != math.MaxUint64 {
			return 0
		}
	}
	var machine syscall.Sysinfo_t
	if syscall.Sysinfo(&machine) != nil {
		return 0
	}
	return min(uint64(machine.Totalram)*uint64(machine.Unit), cgroupLimit(os.DirFS("/"))) //nolint:unconvert // It has 32 bits on some machines.
}

// cgroupLimit returns the lowest limit on the memory of the process's control
// group and those above it, of version 2 or 1. A container may show its own group
// as the root, whatever the process is told its path is.
func cgroupLimit(root fs.FS) uint64 {
	lowest := uint64(math.MaxUint64)
	groups, _ := fs.ReadFile(root, "proc/self/cgroup")
	for line := range strings.Lines(string(groups)) {
		_, line, _ = strings.Cut(strings.TrimSpace(line), ":")
		controllers, group, _ := strings.Cut(line, ":")
		file := map[string]string{"": "memory.max", "memory": "memory.limit_in_bytes"}[controllers]
		for group, last := path.Join("/", group), ""; file != "" && group != last; group, last = path.Dir(group), group {
			text, _ := fs.ReadFile(root, path.Join("sys/fs/cgroup", controllers, group, file))
			if limit, err := strconv.ParseUint(strings.TrimSpace(string(text)), 10, 64); err == nil {
				lowest = min(lowest, limit)
			}
		}
	}
	return lowest
}
