package freeze

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/opcompat/opcompat/internal/base/filekind"
	"github.com/opcompat/opcompat/internal/base/inputerr"
	"github.com/opcompat/opcompat/internal/graphdef/ir"
	"github.com/opcompat/opcompat/internal/graphdef/loader"
	"github.com/opcompat/opcompat/internal/rewrite/serve"
	"github.com/opcompat/opcompat/internal/wire/tfpb"
	"github.com/opcompat/opcompat/registry"
)

// embedAssets puts the content of files into the graph: the assets, whose paths
// nothing would feed to a frozen one, and each other file that may travel.
func (f *freezer) embedAssets() error {
	l := f.loading
	l.Forget()
	files := map[ir.Value]string{}
	for _, asset := range f.steps.Assets {
		if !filepath.IsLocal(asset.GetFilename()) {
			return inputerr.At(f.model.File, 0, "the asset %q lies outside the model's folder", asset.GetFilename()).Try("Export the model again.")
		}
		files[f.Resolve(asset.GetTensorInfo().GetName())] = filepath.Join(filepath.Dir(f.model.File), "assets", asset.GetFilename())
	}
	delete(files, ir.NoValue)
	assets, needs := maps.Clone(files), l.Needs(f.roots, nil)
	outside, err := l.OutsideFiles(needs, f.steps.Assets)
	if err != nil {
		return err
	}
	for _, file := range outside {
		// Without a selection any node may be fed, as the path of an image often is.
		if path := serve.Locate(f.model, file.Path); path != "" && files[file.At.Value] == "" && (!f.options.IsZero() || file.By.Node().Op != "ReadFile") {
			files[file.At.Value], f.Taken = path, append(f.Taken, path)
		}
	}
	filled := map[loader.State]ir.ID{}
	for _, a := range needs.Accesses {
		if path := files[a.Of.Value]; a.Act == loader.Opens && path != "" {
			if err := f.embed(a.By.Value.Node, path, filled); err != nil || len(f.Faults) > 0 {
				return err
			}
		}
	}
	if len(assets) == 0 {
		return nil
	}
	for _, id := range f.ReachNames(f.roots...).IDs() {
		for _, v := range f.Scope.Inputs(id) {
			if path := assets[l.Origin(f.Scope, v).Value]; path != "" && l.Origin(f.Scope, ir.Value{Node: id}).Value.Node == id {
				f.fault(f.Node(id), "it needs the path of the asset %s, which nothing would give a frozen graph", filepath.Base(path))
			}
		}
	}
	for _, name := range f.roots {
		if path := assets[l.Origin(f.Scope, f.Resolve(name)).Value]; path != "" {
			f.fault(f.Node(f.Owner(name)), "it gives the path of the asset %s, which a frozen graph does not have", filepath.Base(path))
		}
	}
	return nil
}

// embed replaces a node that reads a file. Filled has the node that fills each table.
func (f *freezer) embed(id ir.ID, path string, filled map[loader.State]ir.ID) error {
	n, first := f.Node(id), f.Scope.Inputs(id)[0]
	table := f.loading.Origin(f.Scope, first)
	// A second reading of a vocabulary is passed over, and a second list of keys is an error.
	if earlier, ok := filled[table.State()]; ok && n.Op != "ReadFile" {
		f.Become(id, "NoOp", nil, nil, append(f.controls(id), earlier)...)
		return nil
	}
	info, err := os.Stat(path)
	if errors.Is(err, fs.ErrNotExist) {
		return inputerr.At(path, 0, "this asset of the model is missing").Try("Copy the SavedModel's whole folder.")
	} else if err != nil {
		return err
	}
	if f.weigh(n, info.Size()); len(f.Faults) > 0 {
		return nil
	}
	content, err := os.ReadFile(path)
	if err != nil {
		return err
	} else if filekind.Of(content) == filekind.LFSPointer {
		return inputerr.At(path, 0, "this asset is %s", filekind.LFSPointer).Try("Run git lfs pull to fetch the real file.")
	}
	if f.Assets++; n.Op != "ReadFile" {
		filled[table.State()] = id
		return f.embedVocabulary(id, table.Node(), path, string(content))
	}
	text := &tfpb.TensorProto{Dtype: tfpb.DataType_DT_STRING, StringVal: [][]byte{content}}
	f.become(id, "Identity", registry.NodeAttrs{{Name: "T", Value: tensorAttrs(text).Get("dtype")}}, f.constant(n.Name+"/content", text, first))
	return nil
}

// The values of key_index and value_index that name no column.
const (
	wholeLine  = -2
	lineNumber = -1
)

// embedVocabulary reads a file as InitializeTableFromTextFile does.
func (f *freezer) embedVocabulary(id ir.ID, creator *ir.Node, path, text string) error {
	n, table := f.Node(id), f.Scope.Inputs(id)[0]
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
