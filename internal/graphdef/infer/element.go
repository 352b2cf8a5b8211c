package infer

import (
	"math"
	"strconv"
)

// Kind says what an Element holds.
type Kind uint8

// The kinds of element. Every integer dtype gives Int, and every float dtype
// Float. Of a complex number only zero is ever known, as a Float.
const (
	NotKnown Kind = iota
	Int
	Float
	Bool
	String
)

// Element is one value of a tensor. The zero Element is one that is not known.
// Elements compare with ==, floats by their bits.
type Element struct {
	Kind Kind
	bits uint64
	text string
}

// intElement returns a known integer.
func intElement(n int64) Element { return Element{Kind: Int, bits: uint64(n)} }

// floatElement returns a known float.
func floatElement(x float64) Element { return Element{Kind: Float, bits: math.Float64bits(x)} }

// stringElement returns a known string.
func stringElement(s string) Element { return Element{Kind: String, text: s} }

// boolElement returns a known bool.
func boolElement(b bool) Element {
	if b {
		return Element{Kind: Bool, bits: 1}
	}
	return Element{Kind: Bool}
}

// sizeElement returns a size as an element of a shape vector.
func sizeElement(size int64) Element {
	if size < 0 {
		return Element{}
	}
	return intElement(size)
}

// Int returns the value of an Int.
func (e Element) Int() int64 { return int64(e.bits) }

// Float returns the value of a Float.
func (e Element) Float() float64 { return math.Float64frombits(e.bits) }

// Bool returns the value of a Bool.
func (e Element) Bool() bool { return e.bits != 0 }

// Text returns the value of a String.
func (e Element) Text() string { return e.text }

// size returns the element as the size of a dimension.
func (e Element) size() int64 {
	if e.Kind != Int {
		return Unknown
	}
	return max(Unknown, e.Int())
}

// String returns the element as people write it, and "?" if it is not known.
func (e Element) String() string {
	switch e.Kind {
	case Int:
		return strconv.FormatInt(e.Int(), 10)
	case Float:
		if x := e.Float(); float64(float32(x)) == x {
			return strconv.FormatFloat(x, 'g', -1, 32)
		}
		return strconv.FormatFloat(e.Float(), 'g', -1, 64)
	case Bool:
		return strconv.FormatBool(e.Bool())
	case String:
		return strconv.Quote(e.text)
	}
	return "?"
}
