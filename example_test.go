package opcompat_test

import (
	"fmt"
	"log"

	"github.com/opcompat/opcompat"
	"github.com/opcompat/opcompat/policies"
)

func ExampleResolver_Check() {
	var resolver opcompat.Resolver
	result, err := resolver.Check("testdata/old.pbtxt", "testdata/breaking.pbtxt", opcompat.CheckOptions{})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println("passed:", result.Passed, "bump:", result.RequiredBump)
	for _, c := range result.Changes {
		if c.Severity == policies.Error {
			fmt.Println(c.Op, c.Rule)
		}
	}
	// Output:
	// passed: false bump: major
	// Normalize attr-default-changed
	// Scale attr-values-removed
	// Tokenize op-removed
}
