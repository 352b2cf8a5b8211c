package main

import (
	"os"
	"runtime"
	"runtime/debug"
)

// What opcompat allocates is nearly all live until it exits, so Go's usual pace
// of collection costs a quarter of the time and frees little. The first
// collection waits for 32 MB, which most runs never reach, and later ones for
// the heap to triple.
func init() {
	if os.Getenv("GOGC") == "" {
		debug.SetGCPercent(800)
		useHugePages(16 << 20)
		runtime.AddCleanup(new([64]byte), func(percent int) {
			useHugePages(512 << 20)
			debug.SetGCPercent(percent)
		}, 200)
	}
}
