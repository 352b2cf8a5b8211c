package main

import (
	"runtime"
	"syscall"
)

// useHugePages asks for huge pages under the next part of the heap. A run
// spends a quarter of its time in the faults of small ones. The runtime has no
// setting for this, so a block is marked, and then freed for the heap to reuse.
// Only what is touched becomes resident.
func useHugePages(size int) {
	if syscall.Madvise(make([]byte, size), syscall.MADV_HUGEPAGE) == nil {
		runtime.GC()
	}
}
