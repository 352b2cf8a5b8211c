package verify

import (
	"bytes"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/opcompat/opcompat/internal/verify/tfrun"
	"github.com/opcompat/opcompat/registry"
)

// Another release rounds at every node, where noise was measured for the inputs
// alone. However noisy a model, it gets only so many times the tolerance.
const (
	noiseMargin = 10
	maxNoise    = 100
)

// defaultTolerance allows for kernels that add in another order.
func defaultTolerance(dtype registry.DataType) float64 {
	switch dtype.String() {
	case "float", "complex64", "double", "complex128":
		return 1e-4
	case "half":
		return 1e-2
	}
	return 4e-2 // bfloat16 and narrower
}

// compare says how two tensors differ, or "", and returns the largest absolute
// error. Only floats have a tolerance, which is the default one if it is 0.
// Noise is an error that rounding alone is known to cause, or 0.
func compare(old, now tfrun.Tensor, tolerance, noise float64) (difference string, maxError float64) {
	if old.Type != now.Type || !slices.Equal(old.Shape, now.Shape) ||
		old.Floats.Len() != now.Floats.Len() || old.Ints.Len() != now.Ints.Len() || len(old.Strings) != len(now.Strings) {
		return fmt.Sprintf("is %s%v, not %s%v", now.Type, now.Shape, old.Type, old.Shape), math.NaN()
	}
	if len(old.Strings) == 0 && old.Identical(now) {
		return "", 0
	}
	wrong, first := 0, ""
	isFirst := func() bool {
		wrong++
		return wrong == 1
	}
	for i, s := range old.Strings {
		if maxError = math.NaN(); !bytes.Equal(s, now.Strings[i]) && isFirst() {
			first = fmt.Sprintf("%.40q, not %.40q", now.Strings[i], s)
		}
	}
	for i := range old.Ints.Len() {
		n, m := old.Ints.At(i), now.Ints.At(i)
		if maxError = max(maxError, float64(uint64(max(m, n)-min(m, n)))); m != n && isFirst() {
			first = fmt.Sprintf("%d, not %d", m, n)
		}
	}
	floor := usualMagnitude(old.Floats)
	if tolerance == 0 {
		tolerance = defaultTolerance(old.Type)
	} else {
		floor = 1
	}
	noise = min(noiseMargin*noise, maxNoise*tolerance*floor)
	for i := range old.Floats.Len() {
		x, y := old.Floats.At(i), now.Floats.At(i)
		if x == y || math.IsNaN(x) && math.IsNaN(y) {
			continue
		}
		distance := math.Abs(x - y)
		if maxError = max(maxError, distance); (!finite(distance) || distance > max(noise, tolerance*max(math.Abs(x), floor))) && isFirst() {
			first = fmt.Sprintf("%.7g, not %.7g", y, x)
		}
	}
	if wrong > 0 {
		difference = fmt.Sprintf("differs in %d of %d values, the first being %s", wrong, old.Len(), first)
	}
	return difference, maxError
}

// same reports whether two tensors agree within the default tolerance.
func same(a, b tfrun.Tensor) bool {
	difference, _ := compare(a, b, 0, 0)
	return difference == ""
}

// usualMagnitude is the size against which the error of a smaller value is
// measured, since a sum that cancels keeps the error of its terms. The largest
// value would not do: one mask of -1e9 would hide every other difference.
func usualMagnitude(values tfrun.Floats) float64 {
	const sample = 1 << 16
	var sizes []float64
	largest, seen, random := 0.0, 0, rand.New(rand.NewPCG(0, 0))
	for i := range values.Len() {
		x := math.Abs(values.At(i))
		if x == 0 || !finite(x) {
			continue
		}
		if largest, seen = max(largest, x), seen+1; seen <= sample {
			sizes = append(sizes, x)
		} else if at := random.IntN(seen); at < sample {
			sizes[at] = x
		}
	}
	if len(sizes) == 0 {
		return 1e-2
	}
	slices.Sort(sizes)
	if median := sizes[(len(sizes)-1)/2]; median > 1 {
		return min(median, 1e3*max(1, sizes[len(sizes)/20])) // Most of them may be the mask.
	}
	return min(largest, 1)
}

func finite(x float64) bool { return !math.IsNaN(x) && !math.IsInf(x, 0) }

func allFinite(t tfrun.Tensor) bool {
	return !t.Floats.Any(func(x float64) bool { return !finite(x) })
}

// compareRandom holds a random output to what two runs of the old model share.
func compareRandom(old, again, now tfrun.Tensor) string {
	switch {
	case old.Type != now.Type || slices.Equal(old.Shape, again.Shape) && !slices.Equal(old.Shape, now.Shape):
		return fmt.Sprintf("is %s%v, not %s%v", now.Type, now.Shape, old.Type, old.Shape)
	case allFinite(old) && allFinite(again) && !allFinite(now):
		return "has NaN or infinity, which the old one has not"
	}
	return ""
}
