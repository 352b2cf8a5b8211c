// This program stands for a user of the library. try_install.sh builds it as a
// module of its own.
package main

import (
	"context"
	"fmt"
	"log"

	"github.com/opcompat/opcompat"
)

func main() {
	var resolver opcompat.Resolver
	result, err := resolver.Check("tf@1.14", "tf@2.19", opcompat.CheckOptions{})
	if err != nil {
		log.Fatal(err)
	}
	migrator, err := resolver.Migrator("tf@1.10", opcompat.MigrateOptions{})
	if err != nil {
		log.Fatal(err)
	}
	migration := migrator.Migrate(context.Background(), "model.pbtxt", "migrated.pbtxt")
	if migration.Err != nil {
		log.Fatal(migration.Err)
	}
	fmt.Println(result.RequiredBump, migration.Outcome)
}
