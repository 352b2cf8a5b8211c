// Package form says what about an operator can decide whether a kernel runs it
// and gets it right. Operators of one form are taken to behave alike, so a sweep
// of real interpreters needs only a few witnesses for each.
package form

import (
	"cmp"
	"slices"
	"strings"

	"github.com/opcompat/opcompat/internal/lite/tflite"
)

// Form is an operator without its sizes and values.
type Form struct {
	Op tflite.Op
	// Types has the distinct dtypes of the data that goes in and comes out, such as
	// "float32,int8:c>float32". ":q" marks one scale, and ":c" one for each channel.
	Types string
	// Traits is sorted.
	Traits []Trait
}

// Of returns the form of a builtin operator.
func Of(op *tflite.Operator) Form {
	f := Form{Op: op.Op, Types: types(Data(op)) + ">" + types(op.Out), Traits: traits(op)}
	slices.Sort(f.Traits)
	f.Traits = slices.Compact(f.Traits)
	return f
}

func types(tensors []*tflite.Tensor) string {
	var names []string
	for _, t := range tensors {
		name := t.TypeName()
		switch scales := len(t.Scales()); {
		case t.Type == tflite.Int32 || t.Type == tflite.Int64: // A bias takes its scales from the weights.
		case t.Quantization != nil && t.Quantization.Details != nil:
			name += ":b"
		case scales > 1:
			name += ":c"
		case scales == 1:
			name += ":q"
		}
		if !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	return strings.Join(names, ",")
}

// Key is the same for equal forms only.
func (f Form) Key() string { return string(f.Op) + "\t" + f.Types + "\t" + join(f.Traits, ",") }

// Quantized reports whether any of the data is quantized, or packed in another way.
func (f Form) Quantized() bool {
	return strings.Contains(f.Types, ":") || slices.Contains(f.Traits, Sparse) || slices.Contains(f.Traits, External)
}

// String words the form without its op: "float32, per-channel int8 to float32, with rank-5".
func (f Form) String() string {
	var sides []string
	for side := range strings.SplitSeq(f.Types, ">") {
		names := strings.Split(side, ",")
		for i, name := range names {
			dtype, kind, _ := strings.Cut(name, ":")
			names[i] = map[string]string{"q": "quantized ", "c": "per-channel ", "b": "blockwise "}[kind] + cmp.Or(dtype, "nothing")
		}
		sides = append(sides, strings.Join(names, ", "))
	}
	text := strings.Join(slices.Compact(sides), " to ")
	if len(f.Traits) > 0 {
		text += " (" + join(f.Traits, ", ") + ")"
	}
	return text
}

// Without returns the traits that are not among others.
func Without(traits, others []Trait) []Trait {
	return slices.DeleteFunc(slices.Clone(traits), func(t Trait) bool { return slices.Contains(others, t) })
}

// Subset reports whether all traits are among others.
func Subset(traits, others []Trait) bool { return len(Without(traits, others)) == 0 }

func join(traits []Trait, separator string) string {
	names := make([]string, len(traits))
	for i, t := range traits {
		names[i] = string(t)
	}
	return strings.Join(names, separator)
}
