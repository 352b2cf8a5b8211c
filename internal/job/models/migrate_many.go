package models

import (
	"context"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/opcompat/opcompat/graph"
	"github.com/opcompat/opcompat/internal/base/inputerr"
	"github.com/opcompat/opcompat/internal/base/paths"
	"github.com/opcompat/opcompat/internal/graphdef/modelfiles"
)

// MigrateShard migrates one part of the models into a folder that mirrors their
// paths, up to jobs of them at once. A .meta file takes its checkpoint along. In
// a dry run, folder may be "".
//
// It calls done for each model in order, and one failure does not stop the
// rest. Its own error means that outputs would collide, and that nothing was
// written. It looks for collisions among all models, as the parts share the folder.
func (m *Migrator) MigrateShard(ctx context.Context, models []string, shard Shard, folder string, jobs int, done func(Migration)) (err error) {
	var outputs map[string]string
	if folder != "" || !m.options.DryRun {
		if outputs, err = mirror(models, folder, m.outputName); err != nil {
			return err
		}
	}
	models = shard.Pick(models)
	results := make([]chan Migration, len(models))
	for i := range results {
		results[i] = make(chan Migration, 1)
	}
	go func() {
		var workers errgroup.Group
		workers.SetLimit(max(1, jobs))
		for i, model := range models {
			workers.Go(func() error {
				results[i] <- m.migrate(ctx, model, outputs[model], graph.SaveOptions{Force: m.options.Force, Checkpoint: !m.options.Freeze})
				return nil
			})
		}
	}()
	for _, result := range results {
		done(<-result)
	}
	return nil
}

// mirror returns each model's output. A path keeps its form from the working
// directory on, less any root and leading "..". That depends on no other model,
// so a rerun with another list finds the same outputs.
func mirror(models []string, folder string, rename func(string) string) (map[string]string, error) {
	outputs := map[string]string{}
	var claims []claim
	for _, model := range models {
		path := paths.FromHere(modelfiles.Root(model))
		claims = append(claims, claim{paths.Real(path), model, false})
		path = rename(path)
		// Joined to a root, a path loses the ".." that would lead above it.
		outputs[model] = filepath.Join(folder, filepath.Join(string(filepath.Separator), path[len(filepath.VolumeName(path)):]))
		claims = append(claims, claim{paths.Real(outputs[model]), model, true})
	}
	return outputs, collision(claims)
}

// outputName returns what a model's path becomes with its kind.
func (m *Migrator) outputName(path string) string {
	switch extension := filepath.Ext(path); {
	case m.options.Freeze:
		return frozenName(path)
	case m.options.As != "" && slices.Contains([]string{".pb", ".pbtxt", ".meta"}, strings.ToLower(extension)):
		return strings.TrimSuffix(path, extension)
	}
	return path
}

// frozenName names the one file that a folder or a .meta file becomes.
func frozenName(path string) string {
	switch extension := strings.ToLower(filepath.Ext(path)); {
	case extension == ".pb" || extension == ".pbtxt":
		return path
	case filepath.Base(path) == "." || filepath.Base(path) == "..":
		return "frozen.pb"
	}
	return strings.TrimSuffix(path, ".meta") + ".pb"
}

// claim is a path that a model reads or writes.
type claim struct {
	path, model string
	writes      bool
}

// collision finds an output that is, holds or lies in another claim.
func collision(claims []claim) error {
	for i := range claims {
		claims[i].path += string(filepath.Separator)
	}
	slices.SortStableFunc(claims, func(a, b claim) int { return strings.Compare(a.path, b.path) })
	var outer []claim
	for _, c := range claims {
		for len(outer) > 0 && !strings.HasPrefix(c.path, outer[len(outer)-1].path) {
			outer = outer[:len(outer)-1]
		}
		for _, o := range outer {
			switch {
			case o.writes && c.writes:
				return inputerr.At(c.model, 0, "its output would collide with that of %s, at %s", o.model, filepath.Clean(c.path)).
					Try("List each model once, by its path from a folder that holds them all. Nothing was written.")
			case o.writes || c.writes:
				return inputerr.At(c.model, 0, "an output would overlap an input, at %s", filepath.Clean(c.path)).
					Try("Choose an output folder apart from the models. Nothing was written.")
			}
		}
		outer = append(outer, c)
	}
	return nil
}
