//go:build !linux

package staged

import "io"

// WriteBehind returns w, as only Linux can be asked to start on a part of a file.
func WriteBehind(w io.Writer) io.Writer { return w }
