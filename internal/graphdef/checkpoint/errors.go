package checkpoint

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/opcompat/opcompat/internal/base/filekind"
	"github.com/opcompat/opcompat/internal/base/inputerr"
)

func damaged(path, format string, args ...any) error {
	if kind, _ := filekind.OfFile(path); kind == filekind.LFSPointer {
		return inputerr.At(path, 0, "not a part of a checkpoint: this is %s", kind).Try("Run git lfs pull to fetch the real file.")
	}
	return inputerr.At(path, 0, "the checkpoint is damaged: %s", fmt.Sprintf(format, args...)).Try("Copy or download the file again, as binary.")
}

// missing explains why a prefix has no index. A V1 checkpoint has none: it is
// one table named as the prefix, or several named PREFIX-00000-of-00002.
func missing(prefix string) error {
	folder, base := filepath.Split(prefix)
	entries, _ := os.ReadDir(filepath.Clean(folder)) // Without a folder there is no checkpoint.
	if slices.ContainsFunc(entries, func(e os.DirEntry) bool {
		rest, ok := strings.CutPrefix(e.Name(), base)
		shard, _ := filepath.Match("-?????-of-?????", rest)
		return ok && (rest == "" || shard) && isTable(filepath.Join(folder, e.Name()))
	}) {
		return inputerr.At(prefix, 0, "this is a V1 checkpoint, from before TensorFlow 0.12, and opcompat reads only V2").
			Try("Restore it with tf.compat.v1.train.Saver and save it again, which gives an .index file.")
	}
	return inputerr.At(prefix+".index", 0, "the checkpoint's index is missing").
		Try("Copy it there with its .data files, or name the checkpoint with --checkpoint PREFIX.")
}
