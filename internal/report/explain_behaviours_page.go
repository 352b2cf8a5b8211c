package report

import (
	"cmp"
	_ "embed"
	"io"
	"maps"
	"slices"
	"strings"
	"text/template"

	"github.com/opcompat/opcompat/internal/base/releasename"
	"github.com/opcompat/opcompat/internal/graphdef/behaviour"
)

//go:embed explain_behaviours.md.tmpl
var behavioursPage string

type (
	behaviourFamily struct {
		Title   string
		Entries []Explanation
	}
	// behaviourRelease lists the IDs that change in one line, by what changes.
	behaviourRelease struct {
		Line                  releasename.Line
		Results, Works, Fails []string
	}
)

// BehavioursMarkdown writes the reference page for the behaviours.
func BehavioursMarkdown(w io.Writer) error {
	page, err := template.New("").Funcs(template.FuncMap{
		"code":   codeSpan,
		"anchor": func(title string) string { return strings.ReplaceAll(strings.ToLower(title), " ", "-") },
		"each": func(form string, names []string) string {
			spelt := make([]string, len(names))
			for i, name := range names {
				spelt[i] = strings.ReplaceAll(form, "%", name)
			}
			return strings.Join(spelt, ", ")
		},
		"text":   strings.NewReplacer("*", `\*`, "|", `\|`).Replace,
		"remedy": func(f *BehaviourFacts) string { return f.remedy(codeSpan) },
	}).Parse(behavioursPage)
	if err != nil {
		return err
	}
	var families []behaviourFamily
	for i, e := range behaviourExplanations() {
		name := strings.ReplaceAll(behaviour.All()[i].Family, "-", " ")
		if title := strings.Replace(strings.ToUpper(name[:1])+name[1:], "Onednn", "oneDNN", 1); len(families) == 0 || families[len(families)-1].Title != title {
			families = append(families, behaviourFamily{Title: title})
		}
		last := &families[len(families)-1]
		last.Entries = append(last.Entries, e)
	}
	return page.Execute(w, struct {
		Count    int
		Families []behaviourFamily
		Releases []*behaviourRelease
	}{len(behaviour.All()), families, behaviourReleases()})
}

func behaviourReleases() []*behaviourRelease {
	byLine := map[releasename.Line]*behaviourRelease{}
	for _, b := range behaviour.All() {
		for _, line := range []releasename.Line{b.Since, b.ChangedIn} {
			if line == 0 {
				continue
			}
			r := cmp.Or(byLine[line], &behaviourRelease{Line: line})
			switch byLine[line] = r; b.Fails {
			case "":
				r.Results = append(r.Results, b.ID)
			case b.SideOf(line):
				r.Fails = append(r.Fails, b.ID)
			default:
				r.Works = append(r.Works, b.ID)
			}
		}
	}
	return slices.SortedFunc(maps.Values(byLine), func(a, b *behaviourRelease) int { return cmp.Compare(a.Line, b.Line) })
}

// codeSpan is for a cell of a table too.
func codeSpan(text string) string {
	return "`" + strings.NewReplacer("`", "'", "|", `\|`).Replace(text) + "`"
}
