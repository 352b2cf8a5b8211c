package staged

import (
	"io"
	"os"

	"golang.org/x/sys/unix"
)

// WriteBehind returns a writer for a new file that has the disk start on each
// piece at once. Otherwise the disk idles during a large copy, and all its work is
// left to the final sync. Any other writer is returned as it is.
func WriteBehind(w io.Writer) io.Writer {
	if f, ok := w.(*os.File); ok {
		return &behind{file: f}
	}
	return w
}

type behind struct {
	file             *os.File
	written, started int64
}

func (b *behind) Write(data []byte) (int, error) {
	const piece = 4 << 20
	n, err := b.file.Write(data)
	if b.written += int64(n); b.written-b.started >= piece {
		_ = unix.SyncFileRange(int(b.file.Fd()), b.started, b.written-b.started, unix.SYNC_FILE_RANGE_WRITE) // It is only a hint.
		b.started = b.written
	}
	return n, err
}
