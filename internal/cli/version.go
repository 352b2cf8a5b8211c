package cli

import (
	"fmt"
	"runtime"
	"runtime/debug"
)

// release is set by the linker in release archives.
var release string

// version describes this build.
func version() string {
	name := release
	if info, ok := debug.ReadBuildInfo(); ok && name == "" {
		name = info.Main.Version
	}
	return fmt.Sprintf("%s (%s, %s/%s)", name, runtime.Version(), runtime.GOOS, runtime.GOARCH)
}
