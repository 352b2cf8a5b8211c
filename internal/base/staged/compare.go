package staged

import (
	"bytes"
	"errors"
	"io"
	"os"
)

// Holds reports whether path is a file with exactly this content.
func Holds(path string, content Content) (bool, error) {
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return false, err
	}
	f, err := os.Open(path)
	if err != nil {
		return false, err
	}
	defer func() { _ = f.Close() }()
	c := &comparer{file: f, block: make([]byte, 64<<10)}
	if err := content(c); c.differs || err != nil {
		if c.differs {
			err = nil
		}
		return false, err
	}
	_, err = f.Read(c.block)
	return errors.Is(err, io.EOF), nil
}

// comparer fails at the first write that is not what its file holds next.
type comparer struct {
	file    io.Reader
	block   []byte
	differs bool
}

func (c *comparer) Write(p []byte) (int, error) {
	for rest := p; len(rest) > 0; {
		n, err := io.ReadFull(c.file, c.block[:min(len(rest), len(c.block))])
		if c.differs = err != nil || !bytes.Equal(rest[:n], c.block[:n]); c.differs {
			return 0, errors.New("the file differs")
		}
		rest = rest[n:]
	}
	return len(p), nil
}
