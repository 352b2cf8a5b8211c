package policies

import (
	"bytes"
	"encoding/json"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"gopkg.in/yaml.v3"

	"github.com/opcompat/opcompat/compat"
)

func TestSchemaNamesEveryKeyAndRule(t *testing.T) {
	var s struct {
		Properties  map[string]json.RawMessage
		Definitions struct {
			Rule struct{ Enum []compat.RuleID }
		}
	}
	if err := json.Unmarshal([]byte(Schema()), &s); err != nil {
		t.Fatal(err)
	}
	if got, want := slices.Sorted(maps.Keys(s.Properties)), slices.Sorted(maps.Keys(new(Policy).fields())); !slices.Equal(got, want) {
		t.Errorf("the schema has the keys %q, want %q", got, want)
	}
	if got := s.Definitions.Rule.Enum; !slices.Equal(got, ruleIDs()) {
		t.Errorf("the schema has the rules %q, want %q", got, ruleIDs())
	}
}

func TestSchemaAgreesWithTheReader(t *testing.T) {
	s, err := jsonschema.NewCompiler().Compile("policy.schema.json")
	if err != nil {
		t.Fatal(err)
	}
	valid := map[string]bool{
		"waivers:": true, "waivrs: []": false, "rules: {op-added: fatal}": false, "rules: {op-add: info}": false, "guard: []": false,
		"waivers: [{op: A, rule: op-added}]": false, "deprecation_window: -1": false, "version: 2": false, "ignore: A": false,
	}
	files, _ := filepath.Glob("*.yaml")
	for _, path := range append(files, "testdata/format-1.yaml", "testdata/format-1-project.yaml") {
		text, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		valid[string(text)] = true
	}
	for text, want := range valid {
		var document any
		if err := yaml.Unmarshal([]byte(text), &document); err != nil {
			t.Fatal(err)
		}
		asJSON, _ := json.Marshal(document)
		document, _ = jsonschema.UnmarshalJSON(bytes.NewReader(asJSON))
		_, readErr := read(&Policy{name: "p.yaml"}, strings.NewReader(text), []string{"p.yaml"})
		if schemaErr := s.Validate(document); (schemaErr == nil) != want || (readErr == nil) != want {
			t.Errorf("%q: the schema says %v, and the reader %v", text, schemaErr, readErr)
		}
	}
}
