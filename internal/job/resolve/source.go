package resolve

import (
	"slices"
	"strings"

	"github.com/opcompat/opcompat/history"
	"github.com/opcompat/opcompat/registry"
)

// Source resolves the registries for which a model was written, and lays each
// over those before it. It returns nil for none, and the names of the layers.
func (r *Resolver) Source(layers []string) (from *registry.Registry, names []string, _ error) {
	for _, name := range layers {
		layer, err := r.Resolve(name)
		if err != nil {
			return nil, nil, err
		}
		if names = append(names, layer.Name); from == nil {
			from = layer
			continue
		}
		// The layer with TensorFlow's own ops says which release it is.
		release := from.Release
		if layer.Op("NoOp") != nil {
			release = layer.Release
		}
		from = registry.New(release, slices.Concat(from.Ops(), layer.Ops()))
	}
	return from, names, nil
}

// Known returns the releases of TensorFlow, and then those with these names.
func (r *Resolver) Known(names ...string) (all []*registry.Registry, _ error) {
	names = append([]string{history.TensorFlow}, names...)
	for i, name := range names {
		if name == "" || slices.ContainsFunc(names[:i], func(earlier string) bool { return strings.EqualFold(earlier, name) }) {
			continue
		}
		releases, err := r.Releases(name)
		if err != nil {
			return nil, err
		}
		all = append(all, releases...)
	}
	return all, nil
}
