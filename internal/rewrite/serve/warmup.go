package serve

import (
	"encoding/binary"
	"os"
	"path/filepath"
	"slices"

	"github.com/syndtr/goleveldb/leveldb/util"
	"google.golang.org/protobuf/encoding/protowire"

	"github.com/opcompat/opcompat/graph"
	"github.com/opcompat/opcompat/internal/graphdef/loader"
)

// Serving replays the requests in this file when it loads a model, and the load
// fails if one of them does. It is a TFRecord file of PredictionLog messages.
var warmupFile = filepath.Join("assets.extra", "tf_serving_warmup_requests")

// toModelSpec has, for each kind of log, the fields that lead from it to its
// ModelSpecs: through the request, and for a MultiInferenceLog through its tasks.
// A SessionRunLog names tensors, and is not here.
var toModelSpec = map[protowire.Number][]protowire.Number{2: {1, 1}, 3: {1, 1}, 4: {1, 1, 1}, 6: {1, 1}, 7: {1, 1}}

const (
	logMetadataField   = 1
	signatureNameField = 3
	// maxWarmup is far more than the 1,000 requests that Serving takes.
	maxWarmup = 1 << 30
)

// FilterWarmup keeps only the warm-up requests that are known to be for signatures
// which stay. It returns how many went, and counts a file that it cannot read as one.
func FilterWarmup(m *graph.Model, stays func(signature string) bool) (dropped int, err error) {
	path := filepath.Join(filepath.Dir(m.File), warmupFile)
	info, missing := os.Stat(path)
	if missing != nil || !m.IsFolder() {
		return 0, nil //nolint:nilerr // Most models have none.
	}
	var rest, kept []byte
	if info.Size() > maxWarmup {
		dropped++
	} else if rest, err = os.ReadFile(path); err != nil {
		return 0, err
	}
	for len(rest) > 0 {
		log, size := firstRecord(rest)
		if size == 0 {
			dropped++
			break
		}
		if keys := signaturesOf(log); keys != nil && !slices.ContainsFunc(keys, func(key string) bool { return !stays(key) }) {
			kept = append(kept, rest[:size]...)
		} else {
			dropped++
		}
		rest = rest[size:]
	}
	if dropped > 0 {
		m.EditFiles(graph.FileEdit{Name: warmupFile, Content: kept})
	}
	return dropped, nil
}

// firstRecord reads a length, its checksum, the data and its checksum. The size is 0
// for anything else.
func firstRecord(file []byte) (data []byte, size int) {
	const lengthSize, sumSize = 8, 4
	matches := func(part, sum []byte) bool { return util.NewCRC(part).Value() == binary.LittleEndian.Uint32(sum) }
	if len(file) < lengthSize+2*sumSize || !matches(file[:lengthSize], file[lengthSize:]) {
		return nil, 0
	}
	rest, length := file[lengthSize+sumSize:], binary.LittleEndian.Uint64(file)
	if length > uint64(len(rest)-sumSize) || !matches(rest[:length], rest[length:]) {
		return nil, 0
	}
	return rest[:length], lengthSize + int(length) + 2*sumSize
}

// signaturesOf returns the signatures that a log calls, or nil if that is not known.
func signaturesOf(log []byte) (keys []string) {
	for number, messages := range fieldsOf(log) {
		path, known := toModelSpec[number]
		if number == logMetadataField {
			continue
		} else if !known {
			return nil
		}
		for _, field := range path {
			var inner [][]byte
			for _, message := range messages {
				// A message that is left out has all its defaults.
				if inner = append(inner, fieldsOf(message)[field]...); fieldsOf(message)[field] == nil {
					inner = append(inner, nil)
				}
			}
			messages = inner
		}
		for _, spec := range messages {
			key := loader.DefaultSignature
			if names := fieldsOf(spec)[signatureNameField]; names != nil && len(names[len(names)-1]) > 0 {
				key = string(names[len(names)-1])
			}
			keys = append(keys, key)
		}
	}
	return keys
}

// fieldsOf returns the fields of a message that have a length.
func fieldsOf(message []byte) map[protowire.Number][][]byte {
	fields := map[protowire.Number][][]byte{}
	for len(message) > 0 {
		number, kind, size := protowire.ConsumeField(message)
		if size < 0 {
			break
		}
		if _, _, tag := protowire.ConsumeTag(message); kind == protowire.BytesType {
			value, _ := protowire.ConsumeBytes(message[tag:])
			fields[number] = append(fields[number], value)
		}
		message = message[size:]
	}
	return fields
}
