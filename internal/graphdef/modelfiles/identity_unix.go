//go:build unix

package modelfiles

import "golang.org/x/sys/unix"

// identity catches writers that put the modification time back, as cp -p and
// rsync do. No program can set the time of the last change.
type identity struct {
	inode   uint64
	changed unix.Timespec
}

func identityOf(path string) identity {
	var stat unix.Stat_t
	_ = unix.Stat(path, &stat) // A file that is gone has changed.
	return identity{stat.Ino, stat.Ctim}
}
