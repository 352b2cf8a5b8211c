package graph

import (
	"bytes"
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"

	"google.golang.org/protobuf/encoding/protowire"

	"github.com/opcompat/opcompat/internal/base/filekind"
	"github.com/opcompat/opcompat/internal/base/inputerr"
	"github.com/opcompat/opcompat/internal/base/words"
	"github.com/opcompat/opcompat/internal/graphdef/modelfiles"
)

const (
	passAModel  = "Pass a GraphDef (.pb or .pbtxt), a MetaGraph (.meta) or a SavedModel's folder."
	copyAgain   = "Copy or download the file again, as binary."
	exportKeras = "Load it in Keras, export it as a SavedModel, and pass that folder."
)

var remedies = map[filekind.Kind]string{
	filekind.OpList:     "To compare two registries, run opcompat check. To use this one on a model, pass it to --against or --to.",
	filekind.LFSPointer: "Run git lfs pull to fetch the real file.",
	filekind.HTML:       "Download the raw file, not the page that shows it.",
	filekind.ONNX:       "Pass the SavedModel or GraphDef from which it was converted.",
	filekind.HDF5:       exportKeras,
	filekind.Zip:        exportKeras + " If it is an archive of a SavedModel, unpack it.",
	filekind.Gzip:       "Unpack it first.",
	filekind.Checkpoint: "A checkpoint holds weights and no graph. Pass the .meta file beside it, or the SavedModel's folder.",
	filekind.Chunked:    "Save it again without experimental_image_format, which gives a saved_model.pb.",
}

func wrongKind(path string, kind filekind.Kind) error {
	if kind == filekind.TFLite {
		return inputerr.At(path, 0, "not a TensorFlow graph: this is %s", kind).Try("Name a runtime for it, such as lite@2.11 or litert@1.4.")
	}
	remedy, ok := remedies[kind]
	if !ok {
		remedy = passAModel
	}
	return inputerr.At(path, 0, "not a model that opcompat reads: this is %s", kind).Try("%s", remedy)
}

func misnamed(m *Model) error {
	kind := map[Kind]filekind.Kind{GraphDef: filekind.GraphDef, MetaGraph: filekind.MetaGraph}[m.Kind]
	return inputerr.At(m.File, 0, "this is %s under the name of a SavedModel's file, and no loader reads it", kind).
		Try("To make a SavedModel of it, run opcompat migrate with --as saved-model. To use it as it is, rename it.")
}

// cutInFirstField reports whether a whole file is the start of a binary model,
// too short to tell which kind.
func cutInFirstField(data []byte) bool {
	if len(data) >= filekind.HeadSize || filekind.IsText(data) {
		return false
	}
	data = bytes.TrimPrefix(data, []byte(savedModelSchema))
	number, kind, _ := protowire.ConsumeTag(data)
	_, _, size := protowire.ConsumeField(data)
	return (len(data) == 0 || number <= 2 && kind == protowire.BytesType) && errors.Is(protowire.ParseError(size), io.ErrUnexpectedEOF)
}

// checkpointShard recognises a checkpoint's data file. It is raw weights, so
// only its name can tell.
func checkpointShard(path string) bool {
	shard, _ := filepath.Match("*.data-[0-9]*-of-[0-9]*[0-9]", filepath.Base(path))
	return shard
}

func wrongFolder(path string) error {
	entries, err := os.ReadDir(path)
	if err != nil {
		return err
	}
	remedy := passAModel
	for _, entry := range entries {
		inside := filepath.Join(path, entry.Name())
		if modelfiles.GraphIn(modelfiles.Version(inside)) != "" {
			remedy = "It holds one further down. Pass " + words.Shell(inside)
		} else if strings.HasSuffix(inside, ".index") {
			return wrongKind(path, filekind.Checkpoint)
		}
	}
	return inputerr.At(path, 0, "not a SavedModel: the folder has no saved_model.pb or saved_model.pbtxt").Try("%s", remedy)
}
