package infer

import (
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/opcompat/opcompat/internal/wire/tfpb"
)

// Unknown is the rank, or the size of a dimension, that is not known.
const Unknown = -1

// maxRank is TensorFlow's own limit.
const maxRank = 254

// Shape is a tensor's shape, as far as it is known. The zero Shape says nothing.
// Shapes share their Dims, which must not be modified.
type Shape struct {
	Ranked bool
	Dims   []int64
}

// Shaped returns the shape with these dimensions: a scalar's, for none.
func Shaped(dims ...int64) Shape { return Shape{true, dims} }

// OfRank returns a shape of which only the rank is known, if even that.
func OfRank(rank int) Shape {
	if rank < 0 || rank > maxRank {
		return Shape{}
	}
	return Shaped(slices.Repeat([]int64{Unknown}, rank)...)
}

// ShapeOf reads a shape message. A missing one says nothing.
func ShapeOf(pb *tfpb.TensorShapeProto) Shape {
	if pb == nil || pb.GetUnknownRank() || len(pb.GetDim()) > maxRank {
		return Shape{}
	}
	dims := make([]int64, len(pb.GetDim()))
	for i, d := range pb.GetDim() {
		dims[i] = max(Unknown, d.GetSize())
	}
	return Shaped(dims...)
}

// Rank returns the number of dimensions, or Unknown.
func (s Shape) Rank() int {
	if !s.Ranked {
		return Unknown
	}
	return len(s.Dims)
}

// axis resolves an axis that may count from the end, and reports whether the
// shape is known to have it.
func (s Shape) axis(axis int) (int, bool) {
	if axis < 0 {
		axis += len(s.Dims)
	}
	return axis, axis >= 0 && axis < len(s.Dims)
}

// Dim returns the size of an axis, which may count from the end, or Unknown.
func (s Shape) Dim(axis int) int64 {
	if axis, ok := s.axis(axis); ok {
		return s.Dims[axis]
	}
	return Unknown
}

// Size returns the number of elements, or Unknown.
func (s Shape) Size() int64 {
	if !s.Ranked {
		return Unknown
	}
	return product(s.Dims...)
}

// MayBeEmpty reports whether a tensor of this shape can have no elements.
func (s Shape) MayBeEmpty() bool {
	return !s.Ranked || slices.ContainsFunc(s.Dims, func(size int64) bool { return size <= 0 })
}

// Contradicts reports whether no tensor can have both shapes.
func (s Shape) Contradicts(other Shape) bool {
	return s.Ranked && other.Ranked && !slices.EqualFunc(s.Dims, other.Dims, func(a, b int64) bool {
		return a == b || a == Unknown || b == Unknown
	})
}

// String returns "[?, 3]", "[]" for a scalar, and "?" for an unknown rank.
func (s Shape) String() string {
	if !s.Ranked {
		return "?"
	}
	sizes := make([]string, len(s.Dims))
	for i, size := range s.Dims {
		if sizes[i] = "?"; size != Unknown {
			sizes[i] = strconv.FormatInt(size, 10)
		}
	}
	return "[" + strings.Join(sizes, ", ") + "]"
}

func (s Shape) equal(other Shape) bool {
	return s.Ranked == other.Ranked && slices.Equal(s.Dims, other.Dims)
}

// refined adds what other knows of the same tensor. Where they differ, s counts.
func (s Shape) refined(other Shape) Shape {
	if !s.Ranked {
		return other
	}
	if s.Rank() != other.Rank() || !slices.Contains(s.Dims, Unknown) || s.equal(other) {
		return s
	}
	dims := make([]int64, len(s.Dims))
	for i := range dims {
		dims[i] = either(s.Dims[i], other.Dims[i])
	}
	return Shaped(dims...)
}

// joined keeps what holds of a tensor that has one of the two shapes.
func (s Shape) joined(other Shape) Shape {
	if s.equal(other) {
		return s
	}
	if s.Rank() != other.Rank() {
		return Shape{}
	}
	dims := slices.Clone(s.Dims)
	for i, size := range other.Dims {
		if size != dims[i] {
			dims[i] = Unknown
		}
	}
	return Shaped(dims...)
}

// with returns s with one size replaced.
func (s Shape) with(axis int, size int64) Shape {
	axis, ok := s.axis(axis)
	if !ok {
		return Shape{}
	}
	s = Shaped(slices.Clone(s.Dims)...)
	s.Dims[axis] = size
	return s
}

// without returns s less some axes.
func (s Shape) without(axes ...int) Shape {
	var gone [maxRank]bool
	for _, axis := range axes {
		axis, ok := s.axis(axis)
		if !ok || axis >= maxRank {
			return Shape{}
		}
		gone[axis] = true
	}
	rest := Shape{Ranked: s.Ranked}
	for i, size := range s.Dims {
		if i >= maxRank || !gone[i] {
			rest.Dims = append(rest.Dims, size)
		}
	}
	return rest
}

// inserted returns s with one more dimension, which is the result's axis.
func (s Shape) inserted(axis int, size int64) Shape {
	if axis < 0 {
		axis += len(s.Dims) + 1
	}
	return concat(s.part(0, axis), Shaped(size), s.from(axis))
}

// part returns the axes from begin up to end.
func (s Shape) part(begin, end int) Shape {
	if !s.Ranked || begin < 0 || begin > end || end > len(s.Dims) {
		return Shape{}
	}
	return Shaped(s.Dims[begin:end:end]...)
}

// from returns the axes from begin on.
func (s Shape) from(begin int) Shape { return s.part(begin, len(s.Dims)) }

// batch returns all but the last few axes.
func (s Shape) batch(inner int) Shape { return s.part(0, len(s.Dims)-inner) }

// then returns s with more dimensions at its end.
func (s Shape) then(dims ...int64) Shape { return concat(s, Shaped(dims...)) }

// concat returns the axes of one shape after those of another.
func concat(parts ...Shape) Shape {
	whole := Shaped()
	for _, part := range parts {
		if !part.Ranked {
			return Shape{}
		}
		whole.Dims = append(whole.Dims, part.Dims...)
	}
	return whole
}

// broadcast returns the shape that NumPy's rules give.
func broadcast(a, b Shape) Shape {
	if !a.Ranked || !b.Ranked {
		return Shape{}
	}
	if len(a.Dims) < len(b.Dims) {
		a, b = b, a
	}
	if len(b.Dims) == 0 || a.equal(b) {
		return a
	}
	dims := slices.Clone(a.Dims)
	for i, size := range b.Dims {
		if at := &dims[len(dims)-len(b.Dims)+i]; size != 1 && (*at == 1 || *at == Unknown) {
			*at = size
		}
	}
	return Shaped(dims...)
}

// The arithmetic of sizes: a negative one is unknown, and so is an overflow.

// either returns whichever of two accounts of one size is known.
func either(a, b int64) int64 {
	if a < 0 {
		return b
	}
	return a
}

func sum(sizes ...int64) int64 {
	var total int64
	for _, size := range sizes {
		if size < 0 || total > math.MaxInt64-size {
			return Unknown
		}
		total += size
	}
	return total
}

func difference(a, b int64) int64 {
	if b < 0 || a < b {
		return Unknown
	}
	return a - b
}

func product(sizes ...int64) int64 {
	if slices.Contains(sizes, 0) {
		return 0
	}
	total := int64(1)
	for _, size := range sizes {
		if size < 0 || total > math.MaxInt64/size {
			return Unknown
		}
		total *= size
	}
	return total
}

func quotient(a, b int64) int64 {
	if a < 0 || b <= 0 {
		return Unknown
	}
	return a / b
}

// quotientUp rounds up.
func quotientUp(a, b int64) int64 { return quotient(sum(a, b-1), b) }

// smaller returns the lesser of two sizes, which Unknown is.
func smaller(a, b int64) int64 { return max(Unknown, min(a, b)) }
