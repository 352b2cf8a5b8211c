// Command opcompat checks TensorFlow op registries for breaking changes and
// rewrites models to run on another release.
package main

import (
	"os"

	"github.com/opcompat/opcompat/internal/cli"
)

func main() {
	os.Exit(cli.Main(os.Args[1:], os.Stdin, os.Stdout, os.Stderr))
}
