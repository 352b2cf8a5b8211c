// Package yamlfile reads a YAML file that people write by hand.
//
// Decoding into structs would be shorter, but yaml.v3 then names Go types in
// its errors and cannot suggest the key that was meant.
package yamlfile

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"strings"

	"gopkg.in/yaml.v3"

	"github.com/opcompat/opcompat/internal/base/inputerr"
)

// maxSize is the most bytes that a file may have, with its aliases written out.
const maxSize = 4 << 20

// Parse reads the one document of a file. The name is used in errors.
func Parse(name string, r io.Reader) (*yaml.Node, error) {
	data, err := io.ReadAll(io.LimitReader(r, maxSize+1))
	if err != nil {
		return nil, inputerr.At(name, 0, "%v", err)
	}
	if len(data) > maxSize {
		return nil, inputerr.At(name, 0, "larger than the limit of %d MiB for a YAML file", maxSize>>20).Try("Check that this is the right file.")
	}
	var document, next yaml.Node
	decoder := yaml.NewDecoder(bytes.NewReader(data))
	if err := decoder.Decode(&document); errors.Is(err, io.EOF) {
		return nil, inputerr.At(name, 0, "the file is empty").Try("Check the step that wrote it.")
	} else if err != nil {
		return nil, syntaxError(name, err)
	}
	for {
		switch err := decoder.Decode(&next); {
		case errors.Is(err, io.EOF):
			return &document, checkAliases(name, &document)
		case err != nil:
			return nil, syntaxError(name, err)
		case !isNull(next.Content[0]):
			return nil, inputerr.At(name, next.Line, "a second YAML document starts here").Try("Remove the --- and keep one document.")
		}
	}
}

func syntaxError(name string, err error) error {
	cause, line := strings.TrimPrefix(err.Error(), "yaml: "), 0
	if _, err := fmt.Sscanf(cause, "line %d:", &line); err == nil {
		_, cause, _ = strings.Cut(cause, ": ")
	}
	return inputerr.At(name, line, "not valid YAML: %.200s", cause).
		Try("Save it as UTF-8, indent with spaces, and put quotes around text that starts with * or holds a colon.")
}

// checkAliases refuses a document that is too large, or endless, once its
// aliases are written out. Walking it is then safe.
func checkAliases(name string, document *yaml.Node) error {
	budget, open := maxSize, map[*yaml.Node]bool{}
	var spend func(n *yaml.Node) error
	spend = func(n *yaml.Node) error {
		if budget -= 1 + len(n.Value); budget < 0 {
			return inputerr.At(name, 0, "its aliases expand past the limit of %d MiB for a YAML file", maxSize>>20).Try("Use fewer aliases.")
		}
		if n.Kind == yaml.AliasNode {
			if open[n] {
				return inputerr.At(name, n.Line, "the alias *%s stands inside its own anchor", n.Value).Try("Write the value out.")
			}
			open[n] = true
			defer delete(open, n)
			return spend(n.Alias)
		}
		for _, child := range n.Content {
			if err := spend(child); err != nil {
				return err
			}
		}
		return nil
	}
	return spend(document)
}

func isNull(n *yaml.Node) bool { return n.Kind == yaml.ScalarNode && n.ShortTag() == "!!null" }
