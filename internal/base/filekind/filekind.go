// Package filekind tells apart, by content, the files that people pass where
// a registry or a model is expected.
package filekind

import (
	"bytes"
	"regexp"
	"sync"
)

// HeadSize is how many of a file's first bytes Of looks at.
const HeadSize = 16 << 10

// Kind is a kind of file, worded to follow "this is".
type Kind string

// The kinds that Of knows.
const (
	Unknown       Kind = "a file of an unknown kind"
	OpList        Kind = "an op registry"
	GraphDef      Kind = "a graph (GraphDef)"
	MetaGraph     Kind = "a MetaGraph"
	SavedModel    Kind = "a SavedModel"
	APIDefs       Kind = "an ApiDefs file, which documents ops but does not define them"
	LFSPointer    Kind = "a Git LFS pointer"
	HTML          Kind = "an HTML page"
	CppSource     Kind = "C++ source"
	JavaSource    Kind = "Java source"
	SharedLibrary Kind = "a compiled library or program"
	SQLite        Kind = "a SQLite database"
	TFLite        Kind = "a TensorFlow Lite model"
	HDF5          Kind = "an HDF5 (.h5) file"
	Zip           Kind = "a zip archive, such as a .keras model"
	Gzip          Kind = "a gzip file"
	ONNX          Kind = "an ONNX model"
	Checkpoint    Kind = "a checkpoint"
	Chunked       Kind = "a chunked SavedModel (saved_model.cpb)"
)

var magics = []struct {
	offset int
	magic  string
	kind   Kind
}{
	{0, "version https://git-lfs.github.com/spec/", LFSPointer},
	{0, "\x7fELF", SharedLibrary},
	{0, "\xcf\xfa\xed\xfe", SharedLibrary},
	{0, "\xca\xfe\xba\xbe", SharedLibrary},
	{0, "MZ\x90\x00", SharedLibrary},
	{0, "SQLite format 3\x00", SQLite},
	{4, "TFL3", TFLite},
	{0, "\x89HDF\r\n\x1a\n", HDF5},
	{0, "PK\x03\x04", Zip},
	{0, "\x1f\x8b", Gzip},
	{0, "\x83\xaf\x70\xd1\x0d\x88\x4a\x3f", Chunked}, // the signature of a Riegeli file
	{0, "\x00\x00\x06\x08", Checkpoint},              // an index starts with its header, under the empty key
}

// tableMagic ends the sorted table in which a checkpoint keeps its index.
const tableMagic = "\x57\xfb\x80\x8b\x24\x75\x47\xdb"

// Of returns the kind of the file that starts with head. Text must be UTF-8
// without a byte order mark. Where the whole file is at hand, Identify is surer.
func Of(head []byte) Kind {
	head = head[:min(len(head), HeadSize)]
	if kind := ofMagic(head); kind != Unknown {
		return kind
	}
	if IsText(head) {
		return ofText(head)
	}
	return newScanner(bytes.NewReader(head)).kind()
}

func ofMagic(head []byte) Kind {
	for _, m := range magics {
		if bytes.HasPrefix(head[min(m.offset, len(head)):], []byte(m.magic)) {
			return m.kind
		}
	}
	if bytes.HasSuffix(head, []byte(tableMagic)) {
		return Checkpoint
	}
	return Unknown
}

// IsText reports whether data, or the start of it, is text and not a binary
// protobuf. A binary one usually starts with the byte of a line break, but it
// cannot go on for long without another control character.
func IsText(data []byte) bool {
	for i, c := range data[:min(len(data), 512)] {
		// A form feed or vertical tab is white space, unless it can be a length.
		rareSpace := (c == '\f' || c == '\v') && (i > 3 || data[0] != '\n')
		if c < ' ' && c != '\n' && c != '\r' && c != '\t' && !rareSpace {
			return false
		}
	}
	// An op or node with nothing but a name: tag, length, tag, length, name.
	return len(data) < 4 || data[0] != '\n' || data[2] != '\n' || data[1] != data[3]+2 || len(data) < int(data[1])+2 ||
		bytes.ContainsAny(data[4:int(data[1])+2], " {\n#")
}

var firstFields = map[string]Kind{
	"op": OpList, "node": GraphDef, "versions": GraphDef, "library": GraphDef, "version": GraphDef, "debug_info": GraphDef,
	"meta_info_def": MetaGraph, "graph_def": MetaGraph, "saver_def": MetaGraph, "collection_def": MetaGraph, "signature_def": MetaGraph,
	"asset_file_def": MetaGraph, "object_graph_def": MetaGraph,
	"saved_model_schema_version": SavedModel, "meta_graphs": SavedModel,
	"model_checkpoint_path": Checkpoint,
}

type sourcePattern struct {
	pattern *regexp.Regexp
	kind    Kind
}

// sourcePatterns are not compiled on the path that good files take.
var sourcePatterns = sync.OnceValue(func() []sourcePattern {
	return []sourcePattern{
		{regexp.MustCompile(`(?i)^\s*(<\?xml[^>]*>\s*)?(<!--[\s\S]*?-->\s*)*<(!doctype html|html|head|body)`), HTML},
		{regexp.MustCompile(`(?m)^(package [\w.]+;|import [\w.]+\.[\w*]+;|public (final )?class )`), JavaSource},
		{regexp.MustCompile(`(?m)^(#include [<"]|#ifndef \w+\s+#define|namespace \w+ \{|REGISTER_OP\()`), CppSource},
	}
})

func ofText(head []byte) Kind {
	if kind, ok := firstFields[string(firstField(head))]; ok {
		if kind == OpList && bytes.Contains(head, []byte("graph_op_name:")) {
			return APIDefs
		}
		return kind
	}
	for _, source := range sourcePatterns() {
		if source.pattern.Match(head) {
			return source.kind
		}
	}
	return Unknown
}

// firstField returns the name of the field with which protobuf text starts.
func firstField(text []byte) []byte {
	for text = bytes.TrimSpace(WithLineFeeds(text)); bytes.HasPrefix(text, []byte("#")); text = bytes.TrimSpace(text) {
		_, text, _ = bytes.Cut(text, []byte("\n"))
	}
	end := bytes.IndexAny(text, ":{<[")
	return bytes.TrimSpace(text[:max(0, end)])
}
