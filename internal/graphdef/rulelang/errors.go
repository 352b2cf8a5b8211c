package rulelang

import (
	"errors"
	"fmt"
)

// Cannot says why a node has no faithful rewrite by some route. The engine
// then tries the next rule, and at last refuses. Any other error is a fault in
// a rule, and ends the migration.
type Cannot string

func (c Cannot) Error() string { return string(c) }

// Cannotf returns a Cannot.
func Cannotf(format string, args ...any) error { return Cannot(fmt.Sprintf(format, args...)) }

// IsCannot reports whether err is a Cannot.
func IsCannot(err error) bool {
	_, ok := errors.AsType[Cannot](err)
	return ok
}

// As returns v as a T. A placeholder is no fault of the rule's.
func As[T Value](v Value, want string) (T, error) {
	t, ok := v.(T)
	if ok {
		return t, nil
	}
	if o, ok := v.(Opaque); ok && o.Placeholder() != "" {
		return t, Cannotf("the attr %s is not known until the function is called", o)
	}
	return t, fmt.Errorf("expected %s, not %.200s", want, v)
}
