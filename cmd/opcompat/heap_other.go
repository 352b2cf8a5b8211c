//go:build !linux

package main

func useHugePages(int) {}

// memoryRoom is not asked of other systems, so it is that of a small machine.
func memoryRoom() uint64 { return 1 << 30 }
