package registry

import (
	"bytes"
	"errors"
	"io"
	"slices"

	"github.com/opcompat/opcompat/internal/base/filekind"
	"github.com/opcompat/opcompat/internal/base/inputerr"
	"github.com/opcompat/opcompat/internal/base/words"
)

// ReadOptions adjusts how a registry is read.
type ReadOptions struct {
	// Recover repairs text that was copied off a web page.
	Recover bool
}

// opList is the content of a file: every op in order, repeats included.
type opList struct {
	ops      []*Op
	header   Release
	extra    Extra
	unknown  []string
	warnings []string
	joined   []int // the lines at whose end recovery joined a string, in order

	entries, unknownSize, unknownKept int // counted against the limits
}

func (l *opList) noteUnknown(name string) {
	if len(l.unknown) < 100 && !slices.Contains(l.unknown, name) {
		l.unknown = append(l.unknown, name)
	}
}

// Read reads an OpList, text or binary, gzipped or not. The name is used in
// messages, and becomes the registry's Origin and File.
func Read(name string, r io.Reader, options ReadOptions) (*Registry, error) {
	list, err := readList(name, r, options)
	if err != nil {
		return nil, err
	}
	ops, warnings, err := withoutRepeats(name, list, options)
	if err != nil {
		return nil, err
	}
	registry := New(Release{Origin: name, File: name, GraphDefVersion: list.header.GraphDefVersion, DataTypes: list.header.DataTypes}, ops)
	registry.Header, registry.Extra, registry.Warnings = list.header, list.extra, append(list.warnings, warnings...)
	return registry, nil
}

// ReadVersions reads an OpList that may hold an op several times, as an op
// history does. It returns the ops in the file's order, and any warnings.
func ReadVersions(name string, r io.Reader, options ReadOptions) ([]*Op, []string, error) {
	list, err := readList(name, r, options)
	if err != nil {
		return nil, nil, err
	}
	if extra := list.extra.Fields(); len(extra) > 0 {
		return nil, nil, inputerr.At(name, 0, "an op history holds only ops, but this has %.60s", extra[0].Text)
	}
	return list.ops, list.warnings, nil
}

func readList(name string, r io.Reader, options ReadOptions) (*opList, error) {
	list, err := parse(r, options)
	if err != nil {
		return nil, inFile(name, err)
	}
	if len(list.unknown) > 0 {
		list.warnings = append(list.warnings, "not known to opcompat, and compared as text: "+words.Few(list.unknown, 5))
	}
	for i, warning := range list.warnings {
		list.warnings[i] = name + ": " + warning
	}
	return list, nil
}

func inFile(name string, err error) error {
	place := &inputerr.Error{Cause: err.Error()}
	_ = errors.As(err, &place)
	place.File = name
	return place
}

func parse(r io.Reader, options ReadOptions) (*opList, error) {
	data, err := load(r, maxSize, "a registry", checkIsRegistry)
	if err != nil {
		return nil, err
	}
	if !filekind.IsText(data) {
		list, err := checked(parseBinary(data))
		if err != nil && data[0] != '\n' && bytes.Contains(data[:min(len(data), filekind.HeadSize)], []byte("op {")) {
			err = controlCharacter(data)
		}
		return list, err
	}
	data = filekind.WithLineFeeds(data)
	list, err := checked(parseText(data))
	// Prose can pass for unknown fields, so recovery also looks at those.
	if err == nil && (!options.Recover || len(list.extra) == 0) {
		return list, nil
	}
	if errors.As(err, new(limitError)) {
		return nil, err
	}
	if len(data) > maxRecoverSize {
		if err != nil && options.Recover {
			err = pastLimit(0, "the text is damaged, and larger than the limit of %d MiB for recovery", maxRecoverSize>>20)
		}
		return list, err
	}
	recovered, recoverErr := parseRecovered(data)
	var place *inputerr.Error
	switch {
	case options.Recover:
		return recovered, recoverErr
	case recoverErr == nil && errors.As(err, &place):
		return nil, place.Try("If this was copied from a web page, try --recover.")
	}
	return nil, err
}

// controlCharacter explains why text was taken for binary.
func controlCharacter(text []byte) error {
	at := max(0, bytes.IndexFunc(text, func(c rune) bool { return c < ' ' && c != '\n' && c != '\r' && c != '\t' }))
	return inputerr.At("", 1+bytes.Count(text[:at], []byte("\n")), "the text holds the control character %q", text[at]).
		Try("Remove it, or save the file again without terminal colours.")
}

// checked passes on a parser's result if it has ops and all are well formed.
func checked(list *opList, err error) (*opList, error) {
	if err != nil {
		return nil, err
	}
	if len(list.ops) == 0 {
		return nil, inputerr.At("", 0, "the registry is empty: it holds no op").Try("Check the step that wrote this file.")
	}
	for _, op := range list.ops {
		if line, err := op.wellFormed(); err != nil {
			return nil, inputerr.At("", line, "op %q is not well formed: %v", op.Name, err).
				Try("TensorFlow would refuse to register it. Correct the definition.")
		}
	}
	return list, nil
}
