package report

import (
	"fmt"
	"strings"

	"github.com/opcompat/opcompat/internal/base/words"
	"github.com/opcompat/opcompat/internal/job/models"
)

// unreadableModel stands in the place of a rule, so that no report of several
// models can leave one out.
var unreadableModel = Explanation{
	ID: "unreadable-model", Command: "validate", Summary: "The model cannot be read.",
	Why: "Nothing was checked in it, and validate exits with 2.",
}

// ValidationFindings converts the result of validating models.
func ValidationFindings(v *models.Validation) Findings {
	f := Findings{
		Command: "validate", Title: "Models on " + v.Target.String(), Passed: v.Passed(),
		Facts: []Fact{{"Target", targetWithOrigin(v)}}, Notes: v.Notes, Rules: append(validationRules(), unreadableModel),
	}
	var paths []string
	for _, m := range v.Models {
		paths = append(paths, m.Path)
		f.Models = append(f.Models, ModelVerdict{m.Path, modelVerdict(m), m.Passed(), m.Remedy})
		file := m.File
		if file == "-" {
			file = ""
		}
		if m.Err != nil {
			cause, remedy, _ := strings.Cut(m.Err.Error(), "\n  ")
			item := Finding{Level: LevelError, Fails: true, Rule: unreadableModel.ID, Message: cause, File: file, Place: m.Path, Model: m.Path}
			f.Items = append(f.Items, withHint(item, remedy))
		}
		for _, found := range m.Findings {
			where := "In " + m.Path
			if found.Count > 0 {
				where += ", " + nodeList(found, m.Graphs > 1)
			}
			item := Finding{
				Level: Level(found.Severity), Fails: found.IsError(), Rule: string(found.Rule), Op: found.Op, Subject: found.Subject,
				Message: afterOp(found), Details: []string{where}, File: file, Place: m.Path, Model: m.Path,
			}
			f.Items = append(f.Items, withHint(item, found.Hint))
		}
	}
	f.Facts = append(f.Facts, Fact{"Models", words.Few(paths, 10)})
	outcome := "Failed"
	if f.Passed {
		outcome = "Passed"
	}
	f.Verdict = fmt.Sprintf("%s: %s", outcome, validCount(v))
	return f
}

func withHint(item Finding, hint string) Finding {
	if hint != "" {
		item.Details = append(item.Details, "Hint: "+hint)
	}
	return item
}
