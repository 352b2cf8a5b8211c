package cli

import (
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/opcompat/opcompat/internal/base/filekind"
	"github.com/opcompat/opcompat/internal/base/inputerr"
	"github.com/opcompat/opcompat/internal/base/words"
	"github.com/opcompat/opcompat/internal/job/fleet"
	"github.com/opcompat/opcompat/internal/job/models"
)

// maxListSize is room for a million long paths.
const maxListSize = 256 << 20

// modelList is the models of a command that takes many: its arguments, and
// then those of --files-from.
type modelList struct {
	*app
	files []string
	shard models.Shard
	// whole is the models of every shard, once they are read, or nil for one model.
	whole *fleet.List
}

// modelListFlags adds --files-from and --shard, and requires a model or a list.
func (a *app) modelListFlags(cmd *cobra.Command) *modelList {
	l := &modelList{app: a}
	cmd.Flags().StringArrayVar(&l.files, "files-from", nil, "a `FILE` that lists models, one a line or as find -print0 does; - is standard input")
	cmd.Flags().Func("shard", "take only part `I/N` of the models; run 1/N to N/N, or 0/N to N-1/N, on the same list", func(text string) (err error) {
		l.shard, err = models.ParseShard(text)
		return err
	})
	cmd.Args = withUsage(func(_ *cobra.Command, args []string) error {
		if len(args)+len(l.files) == 0 {
			return errors.New("no model was given\nName one, or list them with --files-from")
		}
		return nil
	})
	return l
}

// many reports whether the run is one over many models. That goes by how they
// were given, so a report has one form however short a list turns out.
func (l *modelList) many(args []string) bool {
	return len(args) > 1 || len(l.files) > 0 || l.shard != models.Shard{}
}

// models returns the models of this shard, which may be none.
func (l *modelList) models(args []string) ([]string, error) {
	all, err := l.all(args)
	if l.many(args) {
		l.whole = fleet.NewList(all, l.shard.Count)
	}
	return l.shard.Pick(all), err
}

// all returns the models of every shard.
func (l *modelList) all(args []string) ([]string, error) {
	names := slices.Concat(args, l.files)
	if first := slices.Index(names, "-"); first >= 0 && slices.Contains(names[first+1:], "-") {
		return nil, errors.New("standard input can be read only once\nSave the other input to a file")
	}
	models := slices.Clone(args)
	for _, file := range l.files {
		listed, err := l.read(file)
		if err != nil {
			return nil, err
		}
		models = append(models, listed...)
	}
	return models, nil
}

// read returns the paths in one list.
func (l *modelList) read(file string) ([]string, error) {
	in, place := l.stdin, "on standard input"
	if file != "-" {
		f, err := os.Open(file)
		if err != nil {
			return nil, err
		}
		defer func() { _ = f.Close() }()
		in, place = f, "in "+words.Printable(file)
	}
	content, err := io.ReadAll(io.LimitReader(filekind.AsUTF8(in), maxListSize+1))
	if err != nil {
		return nil, err
	}
	switch kind := filekind.Of(content); {
	case kind == filekind.GraphDef || kind == filekind.MetaGraph || kind == filekind.SavedModel || kind == filekind.TFLite:
		return nil, inputerr.At(file, 0, "this is %s, not a list of models", kind).Try("Pass its path as an argument.")
	case len(content) > maxListSize:
		return nil, inputerr.At(file, 0, "the list is larger than %d MiB", maxListSize>>20).Try("Split it.")
	}
	paths := splitList(string(content))
	if len(paths) == 0 {
		return nil, fmt.Errorf("the list of models %s is empty\nCheck the command that made it", place)
	}
	return paths, nil
}

// splitList takes paths exactly as they are between NULs, or else one a line.
func splitList(text string) []string {
	paths := strings.Split(text, "\x00")
	if len(paths) == 1 {
		paths = strings.FieldsFunc(text, func(r rune) bool { return r == '\n' || r == '\r' })
		for i := range paths {
			paths[i] = strings.TrimSpace(paths[i])
		}
	}
	for i := range paths {
		if paths[i] == "-" { // in a list, a file of that name
			paths[i] = "./-"
		}
	}
	return slices.DeleteFunc(paths, func(path string) bool { return path == "" })
}

// tally is how many models of a run ended in one way.
type tally struct {
	count int
	how   string
}

// totals ends a run over many: "opcompat: 5 models: 3 valid, 2 not valid".
func (l *modelList) totals(tallies ...tally) {
	total, parts := 0, []string{}
	for _, t := range tallies {
		if total += t.count; t.count > 0 {
			parts = append(parts, fmt.Sprint(t.count, " ", t.how))
		}
	}
	line := words.Count(total, "model")
	if l.shard != (models.Shard{}) {
		line += " in shard " + l.shard.String()
	}
	l.say("opcompat: ", strings.TrimSuffix(line+": "+strings.Join(parts, ", "), ": "))
}
