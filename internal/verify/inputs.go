package verify

import (
	"archive/zip"
	"bytes"
	"cmp"
	"context"
	"errors"
	"io"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/opcompat/opcompat/internal/base/inputerr"
	"github.com/opcompat/opcompat/internal/base/words"
	"github.com/opcompat/opcompat/internal/graphdef/ir"
	"github.com/opcompat/opcompat/internal/verify/tfrun"
)

func notNPZ(path string, err error) error {
	return inputerr.At(path, 0, "cannot be read as an .npz file: %v", err).
		Try("Write it with numpy.savez(path, NAME=array, ...). Nothing is unpickled, so give strings as arrays of dtype S or U, not object.")
}

// checkNPZ reads the list of the arrays in an open file, which takes no Python,
// and returns the file's content.
func checkNPZ(f *os.File) (*io.SectionReader, error) {
	info, err := f.Stat()
	if err != nil {
		return nil, err
	}
	content := io.NewSectionReader(f, 0, info.Size())
	if !info.Mode().IsRegular() { // The list is at the end, so a pipe is read whole if it starts as it should.
		data := make([]byte, 2)
		if _, err := io.ReadFull(f, data); err == nil && string(data) == "PK" {
			if data, err = io.ReadAll(io.MultiReader(bytes.NewReader(data), io.LimitReader(f, tfrun.MaxBytes))); err != nil {
				return nil, err
			}
		}
		content = io.NewSectionReader(bytes.NewReader(data), 0, int64(len(data)))
	}
	archive, err := zip.NewReader(content, content.Size())
	if err != nil && content.Size() <= tfrun.MaxBytes {
		return nil, notNPZ(f.Name(), errors.New("it is no zip archive, or is cut short"))
	}
	size := float64(content.Size())
	if err == nil {
		unpacked := 0.0
		for _, array := range archive.File {
			if unpacked += float64(array.UncompressedSize64); !strings.HasSuffix(array.Name, ".npy") {
				return nil, notNPZ(f.Name(), errors.New("it is an archive of other files, such as "+array.Name))
			}
		}
		size = max(size, unpacked)
	}
	if size > tfrun.MaxBytes {
		return nil, inputerr.At(f.Name(), 0, "the inputs are past the limit of 1 GiB").Try("Give an .npz file with a smaller batch.")
	}
	return content, nil
}

// readInputs returns the user's arrays by the old model's tensors that they are for.
func (v *verifier) readInputs(ctx context.Context) (map[ir.Input]tfrun.Tensor, error) {
	if v.npz == nil {
		return nil, nil
	}
	if err := v.old.Put(ctx, "inputs.npz", io.NewSectionReader(v.npz, 0, v.npz.Size())); err != nil {
		return nil, err
	}
	arrays, err := v.old.Arrays(ctx, "inputs.npz")
	if err == nil && len(arrays) == 0 {
		err = errors.New("it holds no array")
	}
	if err != nil {
		return nil, notNPZ(v.Inputs, err)
	}
	inputs, keys := map[string][]input{}, map[string]bool{}
	for _, e := range v.entries {
		for _, in := range e.inputs {
			keys[in.name()] = true
			for _, name := range []string{in.name(), e.signature + "/" + in.name(), in.tensor.String(), strings.TrimSuffix(in.tensor.String(), ":0")} {
				inputs[name] = append(inputs[name], in)
			}
		}
	}
	names := slices.Sorted(maps.Keys(keys))
	if len(names) == 1 { // So numpy.savez calls an array without a name.
		inputs["arr_0"] = inputs[names[0]]
	}
	given := map[ir.Input]tfrun.Tensor{}
	for _, name := range slices.Sorted(maps.Keys(arrays)) {
		takers := inputs[name]
		if t := tensorOf(name); takers == nil && v.old.node(t.Node) != nil {
			takers = []input{v.old.placeholder(port{tensor: t})}
			for _, e := range v.entries {
				if e.signature == "" {
					e.inputs = append(e.inputs, takers...)
				}
			}
		}
		if takers == nil {
			return nil, inputerr.At(v.Inputs, 0, "the array %q is for no input of %s", name, v.old.model.Path).
				Try("Its inputs are: %s.", cmp.Or(words.Few(names, 20), "none"))
		}
		for _, in := range takers {
			array, wanted := arrays[name], cmp.Or(in.sample.Type, arrays[name].Type)
			if kind(array.Type.String()) != kind(wanted.String()) && (kind(array.Type.String()) != "int" || kind(wanted.String()) != "float") {
				return nil, inputerr.At(v.Inputs, 0, "the array %q is of %s, and %s takes %s", name, array.Type, in.tensor, wanted).Try("Convert it with astype.")
			}
			array.Type = wanted
			given[in.tensor] = array
		}
	}
	return given, nil
}

// kind groups the dtypes between which NumPy's defaults make no difference to a user.
func kind(dtype string) string {
	switch {
	case dtype == "string":
		return dtype
	case strings.HasPrefix(dtype, "complex"):
		return "complex"
	case dtype == "bool" || strings.Contains(dtype, "int"):
		return "int"
	}
	return "float"
}
