package policies

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func TestProjectIsInheritedWithItsPlace(t *testing.T) {
	p, err := read(&Policy{name: "p.yaml"}, strings.NewReader("extends: testdata/format-1-project.yaml\ncc: {skip: [vendor]}"), []string{"p.yaml"})
	if err != nil {
		t.Fatal(err)
	}
	want := Project{
		Registry: "cc:src/ops", File: filepath.Join("testdata", "format-1-project.yaml"), Line: 4,
		Tags: Tags{Prefix: "release-", After: "1.10", AnyBranch: true},
		CC:   CC{Define: []string{"GOOGLE_CUDA", `Rate()="rate: float"`}, Undefine: []string{"INTEL_MKL"}, Skip: []string{"Debug*", "vendor"}, TensorFlow: "2.10"},
	}
	if diff := cmp.Diff(want, p.Project()); diff != "" {
		t.Error(diff)
	}
}

func TestBadProjectKeys(t *testing.T) {
	for text, want := range map[string]string{
		"registry: 'cc:'": "must be a path", "registry: git:v1:ops.pbtxt": "must be a path", "registry: [a, b]": "single value", "registry:": "no value",
		"tags: {after: soon}": "not a version", "tags: {prefx: a}": "Did you mean prefix", "cc: {skip: ['[']}": "not a valid pattern",
	} {
		_, err := read(&Policy{name: "p.yaml"}, strings.NewReader(text), []string{"p.yaml"})
		if err == nil || !strings.HasPrefix(err.Error(), "p.yaml:1:") || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", text, err, want)
		}
	}
}
