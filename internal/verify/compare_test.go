package verify

import (
	"math"
	"slices"
	"testing"

	"github.com/opcompat/opcompat/internal/verify/tfrun"
	"github.com/opcompat/opcompat/registry"
)

const dtFloat, dtDouble, dtInt64 = 1, 2, 9

func tensor(dtype registry.DataType, shape []int64, values ...float64) tfrun.Tensor {
	t := tfrun.NewTensor(dtype, shape, 0)
	for _, x := range values {
		t.Floats.Append(x)
	}
	return t
}

func floats(values ...float64) tfrun.Tensor {
	return tensor(dtFloat, []int64{int64(len(values))}, values...)
}

func integer(n int64) tfrun.Tensor {
	t := tfrun.NewTensor(dtInt64, nil, 0)
	t.Ints.Append(n)
	return t
}

func TestCompare(t *testing.T) {
	nan, inf := math.NaN(), math.Inf(1)
	for name, c := range map[string]struct {
		old, now         tfrun.Tensor
		tolerance, noise float64
		same             bool
	}{
		"rounding":               {old: floats(1, 1000), now: floats(1.00001, 1000.01), same: true},
		"a sum that cancels":     {old: floats(1, 1e-9), now: floats(1, -1e-7), same: true},
		"small values":           {old: floats(1e-8, 2e-8), now: floats(1e-8, 3e-8)},
		"beside masks":           {old: floats(-1e9, -1e9, -1e9, 0.5), now: floats(-1e9, -1e9, -1e9, 0.7)},
		"beside very many masks": {old: floats(append(slices.Repeat([]float64{0.5, -1e9, -1e9}, 1<<16), 0.5)...), now: floats(append(slices.Repeat([]float64{0.5, -1e9, -1e9}, 1<<16), 0.7)...)},
		"NaN in the same place":  {old: floats(nan, inf, 1), now: floats(nan, inf, 1), same: true},
		"NaN for a number":       {old: floats(1, 1), now: floats(nan, 1), tolerance: 1e9},
		"a number for infinity":  {old: floats(inf), now: floats(1e38), tolerance: 1e9},
		"a given tolerance":      {old: floats(0.01), now: floats(0.05), tolerance: 0.05, same: true},
		"noise":                  {old: floats(1), now: floats(1.001), noise: 2e-4, same: true},
		"noise has a bound":      {old: floats(1), now: floats(1.1), noise: 1},
		"another shape":          {old: floats(1), now: tensor(dtFloat, nil, 1)},
		"another dtype":          {old: floats(1), now: tensor(dtDouble, []int64{1}, 1)},
		"integers must be equal": {old: integer(1 << 60), now: integer(1<<60 + 1), tolerance: 9},
		"strings must be equal":  {old: tfrun.Tensor{Strings: [][]byte{[]byte("a")}}, now: tfrun.Tensor{Strings: [][]byte{[]byte("A")}}},
	} {
		if difference, _ := compare(c.old, c.now, c.tolerance, c.noise); (difference == "") != c.same {
			t.Errorf("%s: got %q", name, difference)
		}
	}
}
