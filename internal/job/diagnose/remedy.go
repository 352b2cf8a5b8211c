package diagnose

import (
	"slices"
	"strings"

	"github.com/kballard/go-shellquote"

	"github.com/opcompat/opcompat/internal/base/words"
)

// Remedy is the command that helps.
type Remedy struct {
	Command Command
	// Flags are those of migrate.
	Flags []Flag
}

// Command is a command of opcompat.
type Command string

// The commands, each more useful than the one before it.
const (
	Inspect  Command = "inspect"
	Validate Command = "validate"
	Migrate  Command = "migrate"
)

// Flag is one such as --device cpu.
type Flag struct {
	Name, Value string
}

// The flags that an error can call for.
var (
	CPU          = Flag{"--device", "cpu"}
	Repair       = Flag{Name: "--repair"}
	Freeze       = Flag{Name: "--freeze"}
	AsSavedModel = Flag{"--as", "saved-model"}
)

var (
	inspect  = Remedy{Command: Inspect}
	validate = Remedy{Command: Validate}
	migrate  = Remedy{Command: Migrate}
	repair   = migrate.With(Repair)
	onCPU    = migrate.With(CPU)
	serve    = migrate.With(AsSavedModel)
)

// With returns the remedy with more flags.
func (r Remedy) With(flags ...Flag) Remedy {
	for _, f := range flags {
		if !r.Has(f) {
			r.Flags = append(slices.Clip(r.Flags), f)
		}
	}
	return r
}

// Has reports whether the remedy has a flag.
func (r Remedy) Has(f Flag) bool { return slices.Contains(r.Flags, f) }

// Remedy returns one command for all the findings.
func (d Diagnosis) Remedy() (all Remedy) {
	order := []Command{Inspect, Validate, Migrate}
	for _, f := range d.Findings {
		all = all.With(f.Remedy.Flags...)
		all.Command = order[max(slices.Index(order, all.Command), slices.Index(order, f.Remedy.Command))]
	}
	return all
}

// Line returns the command line. Its arguments are already quoted.
func (r Remedy) Line(model, target, output string) string {
	switch r.Command {
	case Inspect:
		return "opcompat inspect " + model
	case Validate:
		return "opcompat validate " + model + " --against " + target + r.spell(CPU.Name)
	}
	return "opcompat migrate " + model + " --to " + target + r.spell() + " -o " + output
}

// VerifyLine returns the command that checks the result of the migration.
func (r Remedy) VerifyLine(model, output string) string {
	return "opcompat verify " + model + " " + output + r.spell("--tags", "--signature", "--outputs", "--loader") + " --old-python OLD_PYTHON --new-python NEW_PYTHON"
}

// spell returns the flags with these names, or else all, each after a space.
func (r Remedy) spell(names ...string) string {
	var text strings.Builder
	for _, f := range r.Flags {
		if names != nil && !slices.Contains(names, f.Name) {
			continue
		}
		if text.WriteString(" " + f.Name); f != Repair && f != Freeze {
			text.WriteString(" " + words.Shell(f.Value))
		}
	}
	return text.String()
}

// Advised returns the flags that a sentence of migrate's advice names, or nil.
// To accept a difference is the user's decision, so --accept is never among them.
func Advised(sentence string) (flags []Flag) {
	found := advisedFlags().FindStringSubmatch(sentence)
	if found == nil {
		return nil
	}
	parts, _ := shellquote.Split(found[1])
	for len(parts) > 0 {
		f := Flag{Name: parts[0]}
		if parts = parts[1:]; f != Repair && f != Freeze && len(parts) > 0 {
			f.Value, parts = parts[0], parts[1:]
		}
		if flags = append(flags, f); f.Name == "--accept" {
			return nil
		}
	}
	return flags
}

// advisedFlags ends at the first comma that is not in quotes and has a space after it.
var advisedFlags = pattern(`^It\swould\swork\swith\s(--(?:'[^']*'|\\.|[^'\\])*?)(?:,\s|\sin\splace\sof\s|\.$)`)
