package policies

import (
	"path"
	"strings"
	"sync"
	"time"

	"github.com/opcompat/opcompat/compat"
	"github.com/opcompat/opcompat/internal/base/yamlfile"
)

// formatVersion is the newest policy format. A file without a version has 1.
// It rises only when a key changes its meaning. A new key needs no new format:
// an older opcompat refuses the key, so it never misreads the file.
const formatVersion = 1

// header reads the keys that must be known before the rest: the version, since
// a newer format has keys that we would call misspelt, and what is extended.
func header(root yamlfile.Value) (parent string, from *yamlfile.Value, err error) {
	parent = Default
	err = root.Entries(func(key, v yamlfile.Value) (err error) {
		switch name, _ := key.Text(); name {
		case "extends":
			parent, err = v.Text()
			from = &v
		case "version":
			var n int
			if n, err = v.Count(); err == nil && (n < 1 || n > formatVersion) {
				err = v.Errorf("policy format %d is not known: this opcompat reads format %d", n, formatVersion).
					Try("Upgrade opcompat. The key is the version of the file's format, not of your ops.")
			}
		}
		return err
	})
	return parent, from, err
}

// fields reads a file's keys over those that p inherited. Rules, ignored ops,
// overrides and waivers add up, and every other key replaces.
func (p *Policy) fields() yamlfile.Fields {
	inHeader := func(yamlfile.Value) error { return nil }
	return yamlfile.Fields{
		"version": inHeader,
		"extends": inHeader,
		"guard":   p.readGuard,
		"warn": func(v yamlfile.Value) error {
			p.warn = nil
			return appendEach(&p.warn, ruleID)(v)
		},
		"rules":               severities(&p.rules),
		"warnings_fail":       into(&p.warningsFail, yamlfile.Value.Bool),
		"ignore":              appendEach(&p.ignore, glob),
		"overrides":           appendEach(&p.overrides, readOverride),
		"waivers":             appendEach(&p.waivers, p.readWaiver),
		"deprecation_window":  into(&p.deprecationWindow, yamlfile.Value.Count),
		"major_allows_breaks": into(&p.majorAllowsBreaks, yamlfile.Value.Bool),
		"enforce_bump":        into(&p.enforceBump, yamlfile.Value.Bool),
		"registry":            p.readRegistry,
		"tags":                p.project.Tags.read,
		"cc":                  p.project.CC.read,
	}
}

func (p *Policy) readGuard(list yamlfile.Value) error {
	p.guard = 0
	directions := map[string]compat.Directions{"backward": compat.Backward, "forward": compat.Forward, "source": compat.Source}
	err := list.Items(func(v yamlfile.Value) error {
		name, err := yamlfile.OneOf(v, "direction", []string{"backward", "forward", "source"})
		p.guard |= directions[name]
		return err
	})
	if err == nil && p.guard == 0 {
		return list.Errorf("guard names no direction, so every break would pass").Try("List backward, forward or source.")
	}
	return err
}

func readOverride(v yamlfile.Value) (o override, err error) {
	err = v.Fields(yamlfile.Fields{
		"ops":     appendEach(&o.ops, glob),
		"rules":   severities(&o.rules),
		"at_most": into(&o.atMost, severity),
	}, "ops")
	return o, err
}

func (p *Policy) readWaiver(v yamlfile.Value) (Waiver, error) {
	w := Waiver{File: p.name, Line: v.Line()}
	err := v.Fields(yamlfile.Fields{
		"op":   into(&w.Op, yamlfile.Value.Text),
		"rule": into(&w.Rule, ruleID),
		"subject": func(v yamlfile.Value) error {
			w.Subject = new(string)
			return into(w.Subject, yamlfile.Value.Text)(v)
		},
		"values": func(v yamlfile.Value) error {
			w.Values = []string{}
			return appendEach(&w.Values, yamlfile.Value.Text)(v)
		},
		"reason":  into(&w.Reason, yamlfile.Value.Text),
		"expires": into(&w.Expires, date),
	}, "op", "rule", "reason")
	switch w.Reason = strings.TrimSpace(w.Reason); {
	case err != nil:
	case w.Reason == "":
		err = v.Errorf("the waiver's reason is empty").Try("Say why the change is acceptable.")
	case strings.ContainsAny(w.Op, "*?["):
		err = v.Errorf("a waiver names one op, not the pattern %.60q", w.Op).Try("For a set of ops use ignore or overrides.")
	}
	return w, err
}

func into[T any](field *T, read func(yamlfile.Value) (T, error)) func(yamlfile.Value) error {
	return func(v yamlfile.Value) (err error) {
		*field, err = read(v)
		return err
	}
}

func appendEach[S ~[]T, T any](list *S, read func(yamlfile.Value) (T, error)) func(yamlfile.Value) error {
	return func(items yamlfile.Value) error {
		return items.Items(func(v yamlfile.Value) error {
			item, err := read(v)
			*list = append(*list, item)
			return err
		})
	}
}

func severities(rules *map[compat.RuleID]Severity) func(yamlfile.Value) error {
	return func(entries yamlfile.Value) error {
		if *rules == nil {
			*rules = map[compat.RuleID]Severity{}
		}
		return entries.Entries(func(key, v yamlfile.Value) error {
			id, err := ruleID(key)
			if err == nil {
				(*rules)[id], err = severity(v)
			}
			return err
		})
	}
}

func ruleID(v yamlfile.Value) (compat.RuleID, error) { return yamlfile.OneOf(v, "rule", ruleIDs()) }

var ruleIDs = sync.OnceValue(func() (ids []compat.RuleID) {
	for _, rule := range compat.Rules() {
		ids = append(ids, rule.ID)
	}
	return ids
})

func severity(v yamlfile.Value) (Severity, error) {
	return yamlfile.OneOf(v, "severity", []Severity{Error, Warning, Info})
}

func glob(v yamlfile.Value) (string, error) {
	pattern, err := v.Text()
	if _, bad := path.Match(pattern, ""); bad != nil {
		return "", v.Errorf("%.60q is not a valid pattern", pattern).Try("Use * for any text, ? for one character and [AB] for one of a set.")
	}
	return pattern, err
}

func date(v yamlfile.Value) (time.Time, error) {
	text, err := v.Text()
	if err != nil {
		return time.Time{}, err
	}
	// YAML libraries write a date back as that day's midnight.
	day, err := time.Parse(time.DateOnly, strings.TrimSuffix(text, "T00:00:00Z"))
	if err != nil || day.IsZero() {
		return day, v.Errorf("%.60q is not a date", text).Try("Write it as YYYY-MM-DD, such as 2027-06-30.")
	}
	return day, nil
}
