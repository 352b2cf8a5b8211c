package verify

import (
	"bytes"
	"fmt"
	"math"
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
		len(old.Floats) != len(now.Floats) || len(old.Ints) != len(now.Ints) || len(old.Strings) != len(now.Strings) {
		return fmt.Sprintf("is %s%v, not %s%v", now.Type, now.Shape, old.Type, old.Shape), math.NaN()
	}
	wrong, first := 0, ""
	note := func(format string, args ...any) {
		if wrong++; wrong == 1 {
			first = fmt.Sprintf(format, args...)
		}
	}
	for i, s := range old.Strings {
		if maxError = math.NaN(); !bytes.Equal(s, now.Strings[i]) {
			note("%.40q, not %.40q", now.Strings[i], s)
		}
	}
	for i, n := range old.Ints {
		if m := now.Ints[i]; m != n {
			maxError = max(maxError, float64(uint64(max(m, n)-min(m, n))))
			note("%d, not %d", m, n)
		}
	}
	floor := usualMagnitude(old.Floats)
	if tolerance == 0 {
		tolerance = defaultTolerance(old.Type)
	} else {
		floor = 1
	}
	noise = min(noiseMargin*noise, maxNoise*tolerance*floor)
	for i, x := range old.Floats {
		y := now.Floats[i]
		if x == y || math.IsNaN(x) && math.IsNaN(y) {
			continue
		}
		distance := math.Abs(x - y)
		if maxError = max(maxError, distance); !finite(distance) || distance > max(noise, tolerance*max(math.Abs(x), floor)) {
			note("%.7g, not %.7g", y, x)
		}
	}
	if wrong > 0 {
		difference = fmt.Sprintf("differs in %d of %d values, the first being %s", wrong, len(old.Floats)+len(old.Ints)+len(old.Strings), first)
	}
	return difference, maxError
}

// usualMagnitude is the size against which the error of a smaller value is
// measured, since a sum that cancels keeps the error of its terms. The largest
// value would not do: one mask of -1e9 would hide every other difference.
func usualMagnitude(values []float64) float64 {
	var sizes []float64
	for _, x := range values {
		if x != 0 && finite(x) {
			sizes = append(sizes, math.Abs(x))
		}
	}
	if len(sizes) == 0 {
		return 1e-2
	}
	slices.Sort(sizes)
	largest := sizes[len(sizes)-1]
	if median := sizes[(len(sizes)-1)/2]; median > 1 {
		return min(median, 1e3*max(1, sizes[len(sizes)/20])) // Most of them may be the mask.
	}
	return min(largest, 1)
}

func finite(x float64) bool { return !math.IsNaN(x) && !math.IsInf(x, 0) }

// blindness says why any model would give this tensor, or is "".
func blindness(t tfrun.Tensor) Blindness {
	switch {
	case len(t.Floats)+len(t.Ints)+len(t.Strings) == 0:
		return Empty
	case len(t.Floats) > 0 && !slices.ContainsFunc(t.Floats, func(x float64) bool { return !math.IsNaN(x) }):
		return AllNaN
	}
	return ""
}

func allFinite(t tfrun.Tensor) bool {
	return !slices.ContainsFunc(t.Floats, func(x float64) bool { return !finite(x) })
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
