package compat_test

import (
	"fmt"
	"log"
	"strings"

	"github.com/opcompat/opcompat/compat"
	"github.com/opcompat/opcompat/registry"
)

func ExampleDiff() {
	scale := func(dtypes string) *registry.Registry {
		r, err := registry.Read("ops.pbtxt", strings.NewReader(`op {
			name: "Scale"
			input_arg { name: "x" type_attr: "T" }
			attr { name: "T" type: "type" allowed_values { list { type: [`+dtypes+`] } } }
		}`), registry.ReadOptions{})
		if err != nil {
			log.Fatal(err)
		}
		return r
	}
	for _, c := range compat.Diff(scale("DT_FLOAT, DT_INT32"), scale("DT_FLOAT, DT_HALF")) {
		fmt.Printf("%s: %s (breaks %s)\n", c.Op, c.Message, c.Breaks)
	}
	// Output:
	// Scale: attr T no longer allows int32 (breaks backward)
	// Scale: attr T now allows half (breaks forward)
}
