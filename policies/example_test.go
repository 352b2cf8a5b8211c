package policies_test

import (
	"fmt"
	"log"

	"github.com/opcompat/opcompat/compat"
	"github.com/opcompat/opcompat/policies"
)

func ExamplePolicy_Judge() {
	changes := []compat.Change{{Op: "Tokenize", Rule: "op-added", Breaks: compat.Forward}}
	for _, name := range []string{"backward", "full"} {
		policy, err := policies.Load(name)
		if err != nil {
			log.Fatal(err)
		}
		verdict, err := policy.Judge(changes, policies.Context{})
		if err != nil {
			log.Fatal(err)
		}
		fmt.Println(name, verdict.Passed, verdict.Rulings[0].Severity, verdict.RequiredBump)
	}
	// Output:
	// backward true info minor
	// full false error major
}
