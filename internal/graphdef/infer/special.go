package infer

import "math"

// Special is a set of the awkward values on which kernels tend to differ.
type Special uint8

// The special values. Zero includes -0, false, and the subnormal floats that
// kernels flush to zero. Negative means below zero, which -0 and NaN are not.
// A kernel that takes a subnormal for zero may pass it on with its sign, as
// Relu6 does, and then the next kernel takes it for zero too.
const (
	NaN Special = 1 << iota
	Inf
	Negative
	Zero

	nonFinite  = NaN | Inf
	anySpecial = NaN | Inf | Negative | Zero
)

// ParseSpecial returns the value called "nan", "inf", "negative" or "zero".
func ParseSpecial(name string) (Special, bool) {
	s, ok := specialNames[name]
	return s, ok
}

var specialNames = map[string]Special{"nan": NaN, "inf": Inf, "negative": Negative, "zero": Zero}

// MayHold reports whether the tensor can hold any of these special values. It
// is false only where that is ruled out.
func (f Fact) MayHold(s Special) bool { return s&^f.excluded() != 0 }

// excluded returns the special values that anything in f rules out.
func (f Fact) excluded() Special {
	t := typeOf(f.DType)
	if t.kind == String || f.Size() == 0 {
		return anySpecial
	}
	excluded := f.Excludes
	if t.kind == Int || t.kind == Bool {
		if excluded |= nonFinite; t.least == 0 {
			excluded |= Negative
		}
	}
	if f.bounds != (bounds{}) {
		finite := !math.IsInf(float64(f.bounds.least), 0) && !math.IsInf(float64(f.bounds.most), 0)
		excluded |= when(finite, Inf) | when(f.bounds.least >= 0, Negative)
	}
	if f.Elements != nil {
		var held Special
		for _, e := range f.Elements {
			held |= t.specials(e)
		}
		excluded |= anySpecial &^ held
	}
	return excluded
}

// specials returns which special values an element of this dtype is, or may be.
func (t numberType) specials(e Element) Special {
	switch x := e.Float(); e.Kind {
	case Int, Bool:
		return when(e.Int() < 0, Negative) | when(e.Int() == 0, Zero)
	case Float:
		return when(math.IsNaN(x), NaN) | when(math.IsInf(x, 0), Inf) | when(x < 0, Negative) |
			when(x == 0 || math.Abs(x) < t.smallest, Zero)
	case String:
		return 0
	}
	return anySpecial
}

func when(condition bool, s Special) Special {
	if condition {
		return s
	}
	return 0
}

// excludedByAll returns the special values that none of the tensors can hold.
func excludedByAll(facts ...Fact) Special {
	excluded := anySpecial
	for _, f := range facts {
		excluded &= f.excluded()
	}
	return excluded
}
