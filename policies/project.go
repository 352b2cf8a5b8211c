package policies

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"github.com/opcompat/opcompat/internal/base/releasename"
	"github.com/opcompat/opcompat/internal/base/yamlfile"
)

// Project is what a policy file says of the op library that it guards.
type Project struct {
	// Registry is cc:PATH or the path of a dump, from File's folder. It is "" if
	// the policy names none.
	Registry string
	// File and Line say where Registry stands.
	File string
	Line int

	Tags Tags
	CC   CC
}

// Tags says which git tags are a project's releases.
type Tags struct {
	// Prefix is what stands before the version in a tag, other than a "v".
	Prefix string
	// After, if set, is a version that every release is above.
	After string
	// AnyBranch also counts the tags that are not in the history of HEAD.
	AnyBranch bool
	// Ignore holds patterns of the tags that are no releases, whatever they look like.
	Ignore []string
}

// Ignores reports whether a tag is named by Ignore.
func (t Tags) Ignores(tag string) bool { return globs(t.Ignore).match(tag) }

// CC supplies what C++ source cannot say of itself.
type CC struct {
	// Define holds the build's macros, each as NAME, NAME=BODY or NAME(a, b)=BODY.
	// Undefine names those that it does not define.
	Define, Undefine []string
	// Skip holds patterns of the ops, files and folders to leave out.
	Skip []string
	// TensorFlow is the version of the release that the ops are built against.
	// Empty means the newest.
	TensorFlow string
}

// With returns the settings with others laid over them. What those say of a macro
// replaces what was said of it.
func (c CC) With(over CC) CC {
	name := func(macro string) string { return strings.TrimSpace(macro[:strings.IndexAny(macro+"=", "=(")]) }
	replaced := map[string]bool{}
	for _, macro := range slices.Concat(over.Define, over.Undefine) {
		replaced[name(macro)] = true
	}
	kept := func(macros []string) []string {
		return slices.DeleteFunc(slices.Clone(macros), func(macro string) bool { return replaced[name(macro)] })
	}
	had := slices.Sorted(slices.Values(c.Skip))
	newSkips := slices.DeleteFunc(slices.Clone(over.Skip), func(pattern string) bool { _, ok := slices.BinarySearch(had, pattern); return ok })
	return CC{
		Define: slices.Concat(kept(c.Define), over.Define), Undefine: slices.Concat(kept(c.Undefine), over.Undefine),
		Skip: slices.Concat(c.Skip, newSkips), TensorFlow: cmp.Or(over.TensorFlow, c.TensorFlow),
	}
}

// Project returns the keys registry, tags and cc.
func (p *Policy) Project() Project { return p.project }

func (p *Policy) readRegistry(v yamlfile.Value) error {
	name, err := v.Text()
	if err != nil {
		return err
	}
	path := strings.TrimPrefix(name, "cc:")
	if strings.TrimSpace(path) == "" || path == "-" || strings.HasPrefix(path, "git:") || filepath.IsAbs(path) {
		return v.Errorf("registry must be a path in the project, not %.60q", name).Try("Write cc:PATH for C++ source, or the path of a dump, from this file's folder.")
	}
	// The file is shared, so it must mean the same on every system.
	p.project.Registry, p.project.File, p.project.Line = strings.ReplaceAll(name, `\`, "/"), p.name, v.Line()
	return nil
}

func (t *Tags) read(v yamlfile.Value) error {
	return v.Fields(yamlfile.Fields{
		"prefix":     into(&t.Prefix, yamlfile.Value.Text),
		"after":      into(&t.After, releaseVersion),
		"any_branch": into(&t.AnyBranch, yamlfile.Value.Bool),
		"ignore":     appendEach(&t.Ignore, glob),
	})
}

// read lays a file's settings over those that it inherited.
func (c *CC) read(v yamlfile.Value) error {
	var own CC
	err := v.Fields(yamlfile.Fields{
		"define":     appendEach(&own.Define, yamlfile.Value.Text),
		"undefine":   appendEach(&own.Undefine, yamlfile.Value.Text),
		"skip":       appendEach(&own.Skip, glob),
		"tensorflow": into(&own.TensorFlow, yamlfile.Value.Text),
	})
	*c = c.With(own)
	return err
}

func releaseVersion(v yamlfile.Value) (string, error) {
	text, err := v.Text()
	if _, bad := releasename.ParseVersion(text); err == nil && bad != nil {
		err = v.Errorf("%.40q is not a version", text).Try("Write it like 1.2.0, without the tag's prefix.")
	}
	return text, err
}
