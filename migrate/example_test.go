package migrate_test

import (
	"context"
	"fmt"
	"log"
	"strings"

	"github.com/opcompat/opcompat/graph"
	"github.com/opcompat/opcompat/history"
	"github.com/opcompat/opcompat/migrate"
)

func ExampleMigrate() {
	model, err := graph.Read("model.pbtxt", strings.NewReader(`
		node { name: "x" op: "Placeholder" attr { key: "dtype" value { type: DT_FLOAT } } }
		node { name: "y" op: "LeakyRelu" input: "x" attr { key: "T" value { type: DT_FLOAT } } }`))
	if err != nil {
		log.Fatal(err)
	}
	from, err := history.Load("2.19.1")
	if err != nil {
		log.Fatal(err)
	}
	to, err := history.Load("1.10.0")
	if err != nil {
		log.Fatal(err)
	}
	report, err := migrate.Migrate(context.Background(), model, to, migrate.Options{From: from})
	if err != nil || report.Refused() {
		log.Fatal(err, report)
	}
	for _, n := range model.Graphs[0].Main.Nodes {
		fmt.Println(n.Name, n.Op, n.Inputs)
	}
	// Output:
	// x Placeholder []
	// y/Const_0 Const []
	// y/Mul_1 Mul [x y/Const_0]
	// y Maximum [y/Mul_1 x]
}
