package history_test

import (
	"fmt"

	"github.com/opcompat/opcompat/history"
	"github.com/opcompat/opcompat/registry"
)

func Example() {
	var releases []*registry.Registry
	for _, release := range history.Releases() {
		reg, err := history.Load(release.Version)
		if err != nil {
			panic(err)
		}
		releases = append(releases, reg)
	}
	span := history.Since("Conv2D", "explicit_paddings", releases)[0]
	fmt.Println("Conv2D has had", span.Part, "since", span.First)
	// Output: Conv2D has had attr explicit_paddings since tf@1.14.0
}
