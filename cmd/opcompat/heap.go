package main

import (
	"os"
	"runtime"
	"runtime/debug"
)

// Most runs end with a heap of about 20 MB that is nearly all live, and would
// spend a quarter of their time collecting it. So the first collection waits
// for 32 MB, eight times Go's usual minimum, and the usual pace returns after it.
func init() {
	if os.Getenv("GOGC") == "" {
		usual := debug.SetGCPercent(800)
		runtime.AddCleanup(new([64]byte), func(percent int) { debug.SetGCPercent(percent) }, usual)
	}
}
