package graph

import (
	"reflect"
	"strings"
	"testing"

	"github.com/opcompat/opcompat/internal/ir"
)

// ir.Recast is sound only while this holds.
func TestTwinsHaveOneLayout(t *testing.T) {
	for public, inner := range map[reflect.Type]reflect.Type{
		reflect.TypeFor[Node](): reflect.TypeFor[ir.Node](),
		reflect.TypeFor[Body](): reflect.TypeFor[ir.Body](),
	} {
		if public.NumField() != inner.NumField() {
			t.Fatalf("%s has %d fields, and %s has %d", public, public.NumField(), inner, inner.NumField())
		}
		for i := range public.NumField() {
			a, b := public.Field(i), inner.Field(i)
			if a.Name != b.Name || a.Offset != b.Offset || strings.Replace(a.Type.String(), "graph.", "ir.", 1) != b.Type.String() {
				t.Errorf("%s has %s %s where %s has %s %s", public, a.Name, a.Type, inner, b.Name, b.Type)
			}
		}
	}
}
