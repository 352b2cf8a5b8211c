package git

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os/exec"
	"path"
	"slices"
	"strings"
)

// Tree reads many files of one revision through one git process. Its paths
// start at the repository's root. Submodules are left out.
type Tree struct {
	files   map[string]entry
	names   []string // those of files, sorted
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
	t.names = slices.Sorted(maps.Keys(t.files))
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
	_ = t.batch.Process.Kill()
	_ = t.batch.Wait()
}

// Files lists the files and links at or under a path, which is "." for all.
func (t *Tree) Files(under string) []string {
	if _, isFile := t.files[under]; isFile {
		return []string{under}
	} else if under == "." {
		return slices.Clone(t.names)
	}
	from, _ := slices.BinarySearch(t.names, under+"/")
	to, _ := slices.BinarySearch(t.names, under+"0") // which follows the slash
	return slices.Clone(t.names[from:to])
}

// IsFolder reports whether a path with no link in it is a folder.
func (t *Tree) IsFolder(name string) bool {
	at, _ := slices.BinarySearch(t.names, name+"/")
	return name == "." || at < len(t.names) && strings.HasPrefix(t.names[at], name+"/")
}

// Resolve follows the links in a path. The result need not be in the tree.
func (t *Tree) Resolve(name string) (string, error) {
	const mostLinks, longestLink = 16, 4096
	for range mostLinks {
		link := name
		for !t.files[link].isLink {
			if link = path.Dir(link); link == "." || link == "/" {
				return name, nil
			}
		}
		target, err := t.content(link, longestLink)
		if err != nil || path.IsAbs(string(target)) {
			return string(target), err
		}
		name = path.Join(path.Dir(link), string(target), name[len(link):])
	}
	return "", nil
}

// Read returns at most limit bytes of a file, following links within the tree.
func (t *Tree) Read(name string, limit int) ([]byte, error) {
	name, err := t.Resolve(name)
	if err != nil {
		return nil, err
	}
	return t.content(name, limit)
}

func (t *Tree) content(name string, limit int) ([]byte, error) {
	e, ok := t.files[name]
	if !ok {
		return nil, fs.ErrNotExist
	}
	_, err := fmt.Fprintln(t.request, e.object)
	header, _ := t.reply.ReadString('\n')
	var size int
	if _, scanErr := fmt.Sscanf(header, e.object+" blob %d", &size); err != nil || scanErr != nil {
		return nil, fmt.Errorf("git: the content of %s is missing from this clone", name)
	}
	data := make([]byte, min(size, limit))
	if _, err = io.ReadFull(t.reply, data); err == nil {
		_, err = t.reply.Discard(size - len(data) + 1) // a line break follows the content
	}
	return data, err
}
