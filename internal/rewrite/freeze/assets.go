package freeze

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/opcompat/opcompat/internal/base/inputerr"
	"github.com/opcompat/opcompat/internal/graphdef/ir"
	"github.com/opcompat/opcompat/internal/wire/tfpb"
	"github.com/opcompat/opcompat/registry"
)

// embedAssets puts the content of asset files into the graph. Nothing would
// feed their paths to a frozen one.
func (f *freezer) embedAssets() error {
	files := map[ir.ID]string{}
	for _, asset := range f.bindings.Assets() {
		files[f.Owner(asset.GetTensorInfo().GetName())] = asset.GetFilename()
	}
	delete(files, ir.None)
	if len(files) == 0 {
		return nil
	}
	for _, id := range f.ReachNames(f.roots...).IDs() {
		n, inputs := f.Node(id), f.Scope.Inputs(id)
		path := map[string]int{"ReadFile": 1, "InitializeTableFromTextFile": 2, "InitializeTableFromTextFileV2": 2}[n.Op] - 1
		if path < 0 || path != len(inputs)-1 || files[f.source(inputs[path]).Node] == "" {
			continue
		}
		file, content, err := f.readAsset(n, files[f.source(inputs[path]).Node])
		if err != nil || len(f.Faults) > 0 {
			return err
		}
		if f.Assets++; n.Op == "ReadFile" {
			text := &tfpb.TensorProto{Dtype: tfpb.DataType_DT_STRING, StringVal: [][]byte{content}}
			f.become(id, "Identity", registry.NodeAttrs{{Name: "T", Value: tensorAttrs(text).Get("dtype")}}, f.constant(n.Name+"/content", text, inputs[0]))
		} else if err := f.embedVocabulary(id, file, string(content)); err != nil {
			return err
		}
	}
	for _, id := range f.ReachNames(f.roots...).IDs() {
		for _, v := range f.Scope.Inputs(id) {
			if name := files[f.source(v).Node]; name != "" && f.source(ir.Value{Node: id}).Node == id {
				f.fault(f.Node(id), "it needs the path of the asset %s, which nothing would give a frozen graph", name)
			}
		}
	}
	return nil
}

func (f *freezer) readAsset(reader *ir.Node, name string) (path string, content []byte, err error) {
	if !filepath.IsLocal(name) {
		return "", nil, inputerr.At(f.model.File, 0, "the asset %q lies outside the model's folder", name).Try("Export the model again.")
	}
	path = filepath.Join(filepath.Dir(f.model.File), "assets", name)
	info, err := os.Stat(path)
	if errors.Is(err, fs.ErrNotExist) {
		return "", nil, inputerr.At(path, 0, "this asset of the model is missing").Try("Copy the SavedModel's whole folder.")
	} else if err != nil {
		return "", nil, err
	}
	if f.weigh(reader, info.Size()); len(f.Faults) == 0 {
		content, err = os.ReadFile(path)
	}
	return path, content, err
}

// The values of key_index and value_index that name no column.
const (
	wholeLine  = -2
	lineNumber = -1
)

// embedVocabulary reads a file as InitializeTableFromTextFile does.
func (f *freezer) embedVocabulary(id ir.ID, path, text string) error {
	n, table := f.Node(id), f.Scope.Inputs(id)[0]
	creator := f.Node(f.source(table).Node)
	if creator == nil || !creator.Attrs.Get("key_dtype").IsSet() {
		return nil // It is refused for its path.
	}
	attr := func(name string) registry.Value { return f.Graph.Form(n).Def.AttrValue(n.Attrs, name) }
	const remedy = "TensorFlow cannot load it either. Correct the file."
	var lines []string
	for line := range strings.Lines(strings.ReplaceAll(text, "\r", "")) {
		lines = append(lines, strings.TrimSuffix(line, "\n"))
	}
	if size := attr("vocab_size").Int(); size > int64(len(lines)) {
		return inputerr.At(path, 0, "the vocabulary has %d lines, and %s expects %d", len(lines), n.Name, size).Try(remedy)
	} else if size >= 0 {
		lines = lines[:size]
	}
	inputs := []ir.Value{table}
	for _, side := range []string{"key", "value"} {
		shape := &tfpb.TensorShapeProto{Dim: []*tfpb.TensorShapeProto_Dim{{Size: int64(len(lines))}}}
		column := &tfpb.TensorProto{Dtype: tfpb.DataType(creator.Attrs.Get(side + "_dtype").DataType()), TensorShape: shape}
		for i, line := range lines {
			cell, err := cellOf(line, i, attr(side+"_index").Int(), attr("offset").Int(), attr("delimiter").Text())
			if err == nil {
				err = appendCell(column, cell, attr("offset").Int())
			}
			if err != nil {
				return inputerr.At(path, i+1, "%v", err).Try(remedy)
			}
		}
		inputs = append(inputs, f.constant(n.Name+"/"+side+"s", column, table))
	}
	f.become(id, strings.Replace(n.Op, "FromTextFile", "", 1), registry.NodeAttrs{
		{Name: "Tkey", Value: creator.Attrs.Get("key_dtype")}, {Name: "Tval", Value: creator.Attrs.Get("value_dtype")},
	}, inputs...)
	return nil
}

func cellOf(line string, number int, index, offset int64, delimiter string) (string, error) {
	switch {
	case line == "":
		return "", errors.New("a vocabulary cannot have an empty line")
	case index == wholeLine:
		return line, nil
	case index == lineNumber:
		return strconv.FormatInt(int64(number)+offset, 10), nil
	}
	if cells := strings.Split(line, delimiter); index >= 0 && index < int64(len(cells)) {
		return cells[index], nil
	}
	return "", fmt.Errorf("the line has no column %d, with %q between columns", index, delimiter)
}

func appendCell(column *tfpb.TensorProto, cell string, offset int64) (err error) {
	var integer int64
	var float float64
	switch number := strings.TrimSpace(cell); column.GetDtype() {
	case tfpb.DataType_DT_STRING:
		column.StringVal = append(column.StringVal, []byte(cell))
	case tfpb.DataType_DT_INT64:
		integer, err = strconv.ParseInt(number, 10, 64)
		column.Int64Val = append(column.Int64Val, integer)
	case tfpb.DataType_DT_INT32: // TensorFlow adds the offset to a column of this dtype alone.
		integer, err = strconv.ParseInt(number, 10, 32)
		column.IntVal = append(column.IntVal, int32(integer+offset))
	case tfpb.DataType_DT_FLOAT:
		float, err = strconv.ParseFloat(number, 32)
		column.FloatVal = append(column.FloatVal, float32(float))
	case tfpb.DataType_DT_DOUBLE:
		float, err = strconv.ParseFloat(number, 64)
		column.DoubleVal = append(column.DoubleVal, float)
	default:
		err = errors.ErrUnsupported
	}
	if err != nil {
		return fmt.Errorf("%q cannot be read as %v", cell, registry.DataType(column.GetDtype()))
	}
	return nil
}
