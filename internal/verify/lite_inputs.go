package verify

import (
	"fmt"
	"math/rand/v2"
	"slices"

	"github.com/opcompat/opcompat/internal/lite/schema"
	"github.com/opcompat/opcompat/internal/lite/tflite"
	"github.com/opcompat/opcompat/internal/verify/tfrun"
	"github.com/opcompat/opcompat/registry"
)

// liteTrials is how many inputs are made up. Those that the old model refuses are left out.
const liteTrials = 4

// feeds has values from 0 to 1 in even trials, and of both signs in odd ones. In
// the last two, each size that the model leaves open is 3.
func (v *liteVerifier) feeds(call liteCall, trial int) (map[string]tfrun.Tensor, error) {
	feeds, random := map[string]tfrun.Tensor{}, rand.New(rand.NewPCG(v.Seed, uint64(trial)))
	for _, in := range call.inputs {
		if given, has := v.given[in.name]; has {
			feeds[in.key] = given
			continue
		} else if warning := fmt.Sprintf("%s has no array for the input %s, so one was generated.", v.Inputs, in.name); v.given != nil && !slices.Contains(v.result.Warnings, warning) {
			v.result.Warnings = append(v.result.Warnings, warning)
		}
		var shape []int64
		count := 1.0
		for _, n := range in.Dims() {
			if n < 0 {
				n = int32(1 + trial/2*2)
			}
			shape, count = append(shape, int64(n)), count*float64(n)
		}
		if count > tfrun.MaxBytes/8 {
			return nil, fmt.Errorf("the input %s is past the limit of 1 GiB", in.name)
		}
		feeds[in.key] = madeUp(in.Tensor, shape, int(count), trial%2 == 1, random)
	}
	return feeds, nil
}

func madeUp(in *tflite.Tensor, shape []int64, count int, signed bool, random *rand.Rand) tfrun.Tensor {
	carrier := map[tflite.Type]string{
		tflite.Float32: "double", tflite.Float16: "double", tflite.Float64: "double", schema.TensorTypeCOMPLEX64: "double", schema.TensorTypeSTRING: "string",
	}[in.Type]
	if carrier == "" {
		carrier = "int64"
	}
	dtype, _ := registry.ParseDataType(carrier)
	t := tfrun.NewTensor(dtype, shape, count)
	for range count {
		switch {
		case carrier == "string":
			t.Strings = append(t.Strings, fmt.Append(nil, "word", random.IntN(10)))
		case carrier == "double" && signed:
			t.Floats.Append(2*random.Float64() - 1)
		case carrier == "double":
			t.Floats.Append(random.Float64())
		case len(in.Scales()) > 0 || in.Type == tflite.Uint8: // The runner cuts these to their dtype.
			t.Ints.Append(random.Int64N(1 << 16))
		case signed && in.Type != tflite.Bool: // Any other integer is likely an index.
			t.Ints.Append(random.Int64N(10))
		default:
			t.Ints.Append(random.Int64N(2))
		}
	}
	return t
}
