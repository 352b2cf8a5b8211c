package registry_test

import (
	"strings"
	"testing"

	"github.com/opcompat/opcompat/registry"
)

func TestFormFeedAndVerticalTabAreSpace(t *testing.T) {
	r, err := registry.Read("ops", strings.NewReader("\fop {\vname: 'A' }\f"), registry.ReadOptions{})
	if err != nil || r.Op("A") == nil {
		t.Errorf("got %v", err)
	}
}
