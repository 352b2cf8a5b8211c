package registries

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/opcompat/opcompat/history"
	"github.com/opcompat/opcompat/internal/base/inputerr"
	"github.com/opcompat/opcompat/internal/base/releasename"
	"github.com/opcompat/opcompat/internal/base/words"
	"github.com/opcompat/opcompat/internal/job/resolve"
	"github.com/opcompat/opcompat/registry"
)

// History is the story of ops across a series of releases.
type History struct {
	// Source names the series, for people.
	Source    string
	Timelines []history.Timeline
	// Tallies has one entry for each release, or each version in an op history.
	Tallies []history.Tally
	// Spans says when the op had the part that was asked about.
	Spans []history.Span
}

// HistoryQuery says whose story to tell.
type HistoryQuery struct {
	// Op is the op. Empty means every op that does not start with _.
	Op string
	// Part, if set, is an attr, input, output or allowed value of Op.
	Part string
	// In is a name that Releases takes, or an op history: a file, a folder, "-"
	// or git:REV:PATH. Empty means the built-in releases.
	In string
}

// History tells the story of one op or of all.
func (r Jobs) History(query HistoryQuery) (*History, error) {
	h := &History{Source: cmp.Or(query.In, "the built-in TensorFlow releases")}
	releases, names, err := r.series(query)
	if err != nil {
		return nil, err
	}
	if query.Op == "" {
		h.Timelines = slices.DeleteFunc(history.Timelines(releases), func(t history.Timeline) bool { return strings.HasPrefix(t.Op, "_") })
	} else if h.Timelines = []history.Timeline{history.Trace(query.Op, releases)}; h.Timelines[0].Events == nil {
		return nil, notFound(fmt.Sprintf("there is no op %q in %s", query.Op, h.Source), query.Op, names())
	}
	h.Tallies = history.Tallies(h.Timelines, releases)
	if query.Part != "" {
		if h.Spans = history.Since(query.Op, query.Part, releases); h.Spans == nil {
			cause := fmt.Sprintf("%s never had an attr, input, output or listed value %q in %s", query.Op, query.Part, h.Source)
			return nil, notFound(cause, query.Part, memberNames(h.Timelines[0]))
		}
	}
	return h, nil
}

// series returns the releases that a query is about, and a way to list their ops.
func (r Jobs) series(query HistoryQuery) (releases []*registry.Registry, names func() []string, err error) {
	_, statErr := os.Stat(query.In)
	isName := releasename.IsName(strings.TrimPrefix(query.In, resolve.StoredPrefix))
	if isName && statErr == nil && !resolve.IsTensorFlow(query.In) {
		// A library's source folder often has the name of its snapshots.
		snapshots, _ := r.Snapshots(query.In)
		isName = len(snapshots) > 0
	}
	switch {
	case query.In == "":
		releases, err = resolve.BuiltInReleases()
	case isName:
		releases, err = r.Releases(query.In)
		for i := 1; i < len(releases); i++ {
			releases[i] = withSkipped(releases[i], releases[i-1])
		}
	case statErr != nil && isReleaseName(query.In):
		name, _, _ := strings.Cut(query.In, "@")
		err = inputerr.At(query.In, 0, "a history runs across releases, and this is one release").Try("Pass --in %s.", name)
	case query.Op == "":
		err = inputerr.At(query.In, 0, "an op history has no releases to sum up").
			Try("Name an op: opcompat history show OP --in %s", words.Shell(query.In))
	default:
		archive, err := r.archive(query.In)
		if err != nil {
			return nil, nil, err
		}
		return archive.Releases(query.Op), archive.Names, nil
	}
	return releases, func() []string { return history.Names(releases) }, err
}

func isReleaseName(text string) bool {
	_, _, ok := releasename.Split(text)
	return ok
}

func memberNames(t history.Timeline) []string {
	var names []string
	for _, event := range t.Events {
		if def := event.Definition; def != nil {
			for _, a := range def.Attrs {
				names = append(names, a.Name)
			}
			for _, a := range slices.Concat(def.Inputs, def.Outputs) {
				names = append(names, a.Name)
			}
		}
	}
	return names
}

func notFound(cause, word string, candidates []string) error {
	err := inputerr.At("", 0, "%s", cause)
	if near := words.Nearest(word, candidates, 3); near != nil {
		return err.Try("Did you mean %s?", strings.Join(near, " or "))
	}
	return err
}

// archive reads an op history from a path, "-" or git:REV:PATH.
func (r Jobs) archive(name string) (archive *history.Archive, err error) {
	options := registry.ReadOptions{Recover: r.Recover}
	if isStream(name) {
		in, _, openErr := r.Open(name)
		if openErr != nil {
			return nil, openErr
		}
		defer func() { _ = in.Close() }()
		archive, err = history.ReadArchive(name, in, options)
	} else {
		archive, err = history.OpenArchive(name, options)
	}
	if err == nil {
		r.Warning(archive.Warnings...)
	}
	return archive, err
}

// lastVersions returns the last version of each op in a history.
func lastVersions(archive *history.Archive) *registry.Registry {
	var ops []*registry.Op
	for _, name := range archive.Names() {
		versions := archive.Releases(name)
		ops = append(ops, versions[len(versions)-1].Op(name))
	}
	return registry.New(registry.Release{}, ops)
}

func isStream(name string) bool {
	_, err := os.Stat(name)
	return name == "-" || err != nil && strings.HasPrefix(name, "git:")
}

// HistoryCheck is the result of holding a registry against an op history.
type HistoryCheck struct {
	History  string
	Registry registry.Release
	history.Verdict
}

// VerifyHistory holds the registry with a name against an op history.
func (r Jobs) VerifyHistory(historyName, registryName string) (*HistoryCheck, error) {
	archive, err := r.archive(historyName)
	if err != nil {
		return nil, err
	}
	if len(archive.Names()) == 0 {
		return nil, inputerr.At(historyName, 0, "the history is empty, so there is nothing to verify").
			Try("To fill it: opcompat history update %s %s", words.Shell(historyName), words.Shell(registryName))
	}
	reg, err := r.Resolve(registryName)
	if err != nil {
		return nil, err
	}
	return &HistoryCheck{historyName, reg.Release, archive.Verify(withSkipped(reg, lastVersions(archive)))}, nil
}

// UpdateHistory brings the op history at a path up to date with a registry,
// unless an op that is not in accept has a break.
func (r Jobs) UpdateHistory(ctx context.Context, path, registryName string, accept []string) (*HistoryCheck, error) {
	if isStream(path) {
		return nil, inputerr.At(path, 0, "only a file or a folder can be updated")
	}
	archive, err := r.archive(path)
	if err != nil {
		return nil, err
	}
	reg, err := r.Resolve(registryName)
	if err != nil {
		return nil, err
	}
	verdict, err := archive.Update(ctx, withSkipped(reg, lastVersions(archive)), accept)
	if err != nil {
		return nil, err
	}
	var broken []string
	for _, b := range verdict.Breaks {
		broken = append(broken, b.Op)
	}
	for _, op := range accept {
		if !slices.Contains(broken, op) {
			r.Warning(notFound(fmt.Sprintf("%s was accepted, but has no break", op), op, broken).Error())
		}
	}
	return &HistoryCheck{path, reg.Release, verdict}, nil
}
