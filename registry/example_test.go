package registry_test

import (
	"fmt"
	"log"
	"strings"

	"github.com/opcompat/opcompat/registry"
)

func Example() {
	const text = `op {
		name: "ZeroOut"
		input_arg { name: "x" type_attr: "T" }
		attr { name: "T" type: "type" allowed_values { list { type: [DT_FLOAT, DT_INT32] } } }
	}`
	reg, err := registry.Read("ops.pbtxt", strings.NewReader(text), registry.ReadOptions{})
	if err != nil {
		log.Fatal(err)
	}
	op := reg.Op("ZeroOut")
	fmt.Println(op.Attrs[0])
	for _, problem := range op.CheckNode(nil, 2) {
		fmt.Println(problem.Message)
	}
	// Output:
	// T: {float, int32}
	// attr T is required and missing
	// ZeroOut takes 1 input, not 2
}
