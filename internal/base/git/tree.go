package git

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os/exec"
	"path"
	"strings"
)

// Tree reads many files of one revision through one git process. Its paths
// start at the repository's root. Submodules are left out.
type Tree struct {
	files   map[string]entry
	batch   *exec.Cmd
	request io.WriteCloser
	reply   *bufio.Reader
}

type entry struct {
	object string
	isLink bool
}

// OpenTree lists a revision of the repository that holds dir.
func OpenTree(dir, rev string) (*Tree, error) {
	if err := checkRevision(rev); err != nil {
		return nil, err
	}
	out, err := run(dir, "ls-tree", "-r", "-z", "--full-tree", "--end-of-options", rev)
	if err != nil {
		return nil, err
	}
	t := &Tree{files: map[string]entry{}, batch: command(dir, "cat-file", "--batch")}
	for record := range strings.SplitSeq(string(out), "\x00") {
		about, name, _ := strings.Cut(record, "\t")
		if fields := strings.Fields(about); len(fields) == 3 && fields[1] == "blob" {
			t.files[name] = entry{fields[2], fields[0] == "120000"}
		}
	}
	request, requestErr := t.batch.StdinPipe()
	reply, replyErr := t.batch.StdoutPipe()
	if err := errors.Join(requestErr, replyErr); err != nil {
		return nil, err
	}
	t.request, t.reply = request, bufio.NewReader(reply)
	return t, t.batch.Start()
}

// Close ends the git process.
func (t *Tree) Close() {
	_ = t.batch.Process.Kill() // it may be in the middle of a file that was too large
	_ = t.batch.Wait()
}

// Files lists the files at or under a path, which is "." for all.
func (t *Tree) Files(under string) []string {
	var names []string
	for name := range t.files {
		if under == "." || name == under || strings.HasPrefix(name, under+"/") {
			names = append(names, name)
		}
	}
	return names
}

// Read returns at most limit bytes of a file, following links within the tree.
// After a file that is longer, no other can be read.
func (t *Tree) Read(name string, limit int) ([]byte, error) {
	const mostLinks = 16
	for range mostLinks {
		e, ok := t.files[name]
		if !ok {
			break
		}
		_, err := fmt.Fprintln(t.request, e.object)
		header, _ := t.reply.ReadString('\n')
		var size int
		if _, scanErr := fmt.Sscanf(header, e.object+" blob %d", &size); err != nil || scanErr != nil {
			return nil, fmt.Errorf("git: the content of %s is missing from this clone", name)
		}
		data := make([]byte, min(size, limit)+1) // a line break follows the content
		if _, err := io.ReadFull(t.reply, data); err != nil || !e.isLink {
			return data[:len(data)-1], err
		}
		name = path.Join(path.Dir(name), string(data[:len(data)-1]))
	}
	return nil, fs.ErrNotExist
}
