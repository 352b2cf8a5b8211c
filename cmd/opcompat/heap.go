package main

import (
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
)

// What opcompat allocates is nearly all live until it exits, so Go's usual pace
// of collection costs a quarter of the time and frees little. The first
// collection waits for 32 MB, which most runs never reach, and later ones for
// the heap to triple. That spends memory, so it is done only while the heap is
// a small part of what the process may have.
const (
	firstBlock = 16 << 20
	laterBlock = 512 << 20
	// margin is how many times larger than the heap, or a block, the room must be.
	margin = 8
)

func init() {
	if room := memoryRoom(); os.Getenv("GOGC") == "" && room >= 2*firstBlock*margin {
		debug.SetGCPercent(800)
		useHugePages(firstBlock)
		afterCollection(func() { pace(room, room >= laterBlock*margin) })
	}
}

// pace sets when the next collection starts, and goes back to Go's default for
// good once the heap is large for its room. A second block of huge pages costs a
// collection, which only a large heap repays.
func pace(room uint64, mayHaveBlock bool) {
	live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	if metrics.Read(live); live[0].Value.Uint64() > room/margin {
		debug.SetGCPercent(100)
		return
	}
	debug.SetGCPercent(200)
	if mayHaveBlock && live[0].Value.Uint64() > 2*firstBlock {
		useHugePages(laterBlock)
		mayHaveBlock = false
	}
	afterCollection(func() { pace(room, mayHaveBlock) })
}

func afterCollection(f func()) { runtime.AddCleanup(new([64]byte), func(f func()) { f() }, f) }
