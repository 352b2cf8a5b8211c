package checkpoint

import (
	"fmt"
	"os"

	"github.com/opcompat/opcompat/internal/base/filekind"
	"github.com/opcompat/opcompat/internal/base/inputerr"
)

const passItsOwn = "Pass the checkpoint that was saved with this graph."

func damaged(path, format string, args ...any) error {
	if err := notFetched(path); err != nil {
		return err
	}
	return inputerr.At(path, 0, "the checkpoint is damaged: %s", fmt.Sprintf(format, args...)).Try("Copy or download the file again, as binary.")
}

// notFetched returns an error for a Git LFS pointer.
func notFetched(path string) error {
	const maxPointer = 1024 // by its specification
	if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() && info.Size() <= maxPointer {
		if kind, _ := filekind.OfFile(path); kind == filekind.LFSPointer {
			return inputerr.At(path, 0, "not a part of a checkpoint: this is %s", kind).Try("Run git lfs pull to fetch the real file.")
		}
	}
	return nil
}

func wrongChecksum(shard, key string) error {
	return damaged(shard, "the bytes of %q do not match their checksum", key)
}
