package policies_test

import (
	"strings"
	"testing"
	"time"

	"github.com/opcompat/opcompat/policies"
)

func TestWrittenWaiversCoverJustTheirChange(t *testing.T) {
	for _, value := range []string{"int32", "", "null", "~", "true", "1.10", "<<", "a, b]", "x: #y", " pad ", "two\nlines\n", "\x1b[0m", "\xff\xfe", "1 -> 2"} {
		file, err := policies.NewFile("backward", []policies.Waiver{policies.NewWaiver(narrowed("No", value), "r"+value, today)})
		if err != nil {
			t.Fatal(err)
		}
		v := judge(t, mustLoad(t, string(file)), policies.Context{}, narrowed("No", value), narrowed("No", value, "float"))
		t.Run(value, func(t *testing.T) { expect(t, v, "failed major: waived error") })
	}
}

func TestAddWaiversKeepsTheRestOfTheFile(t *testing.T) {
	const entry = "  - op: A\n    rule: op-removed\n    subject: \"\"\n    values: []\n    reason: Gone.\n"
	const own = "waivers:\n  # Ours.\n  - {op: B, rule: op-removed, reason: r}\n"
	crlf := strings.NewReplacer("\n", "\r\n").Replace
	for before, want := range map[string]string{
		"# Team policy.\nextends: full # both ways\n": "# Team policy.\nextends: full # both ways\nwaivers:\n" + entry,
		"waivers: []\nignore: [X]\n":                  "waivers:\n" + entry + "ignore: [X]\n",
		"waivers:\n":                                  "waivers:\n" + entry,
		own:                                           own + entry,
		crlf("# A.\n# B.\n" + own):                    crlf("# A.\n# B.\n" + own + entry),
	} {
		got, err := policies.AddWaivers("p.yaml", []byte(before), []policies.Waiver{policies.NewWaiver(removed("A"), "Gone.", time.Time{})})
		if err != nil || string(got) != want {
			t.Errorf("%q:\n got %q, %v\nwant %q", before, got, err, want)
		}
	}
}
