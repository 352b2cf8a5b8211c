package graph_test

import (
	"fmt"
	"log"
	"strings"

	"github.com/opcompat/opcompat/graph"
	"github.com/opcompat/opcompat/history"
)

func ExampleValidate() {
	model, err := graph.Read("model.pbtxt", strings.NewReader(`
node { name: "x" op: "Placeholder" attr { key: "dtype" value { type: DT_FLOAT } } }
node { name: "y" op: "LeakyRelu" input: "x" }`))
	if err != nil {
		log.Fatal(err)
	}
	for _, version := range []string{"1.10.1", "1.14.0"} {
		target, err := history.Load(version)
		if err != nil {
			log.Fatal(err)
		}
		findings := graph.Validate(model, target, graph.ValidateOptions{})
		fmt.Println(target.Release, "valid:", graph.Valid(findings))
		for _, f := range findings {
			fmt.Printf("  %s [%s], in node %s\n", f.Message, f.Rule, f.Nodes[0].Node)
		}
	}
	// Output:
	// tf@1.10.1 valid: false
	//   LeakyRelu is not registered [unknown-op], in node y
	// tf@1.14.0 valid: true
}
