package cli

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"strings"

	"github.com/spf13/cobra"

	"github.com/opcompat/opcompat/internal/base/inputerr"
	"github.com/opcompat/opcompat/internal/base/words"
	"github.com/opcompat/opcompat/internal/report"
)

// sayError writes an error in the one form that all have.
func (a *app) sayError(err error) {
	a.say("opcompat: ", inputerr.Restate(err).Error())
}

func (a *app) warn(message string) { a.say("opcompat: warning: ", message) }

// say writes a message to stderr. Every line after the first is indented, so
// text from a user's file cannot pose as a message.
func (a *app) say(prefix, message string) {
	lines := strings.Split(strings.TrimSpace(message), "\n")
	for i, line := range lines {
		lines[i] = words.Printable(strings.TrimSpace(line))
	}
	_, _ = fmt.Fprintln(report.NewGuard(a.stderr, report.Style{}), prefix+strings.Join(lines, "\n  "))
}

func usageError(cmd *cobra.Command, err error) error {
	return fmt.Errorf("%w\nUsage: %s", err, cmd.UseLine())
}

var goParseError = regexp.MustCompile(`(?s)(strconv\.Parse\w+|time): .*`)

// flagError says what a flag takes, where Go would name its own parser.
func flagError(cmd *cobra.Command, err error) error {
	takes := map[string]string{"strconv.ParseBool": "true or false", "strconv.ParseFloat": "a number", "time": "a time, such as 90s"}
	if found := goParseError.FindStringSubmatch(err.Error()); found != nil && strings.HasPrefix(err.Error(), "invalid argument") {
		err = errors.New(strings.TrimSuffix(err.Error(), found[0]) + "give " + cmp.Or(takes[found[1]], "a whole number"))
	}
	return usageError(cmd, err)
}

// withUsage adds the command's usage line to an error about its arguments.
func withUsage(check cobra.PositionalArgs) cobra.PositionalArgs {
	return func(cmd *cobra.Command, args []string) error {
		err := check(cmd, args)
		if err == nil {
			return nil
		}
		if strings.Contains(err.Error(), "arg(s)") || strings.HasPrefix(err.Error(), "unknown command") { // cobra's wording
			err = fmt.Errorf("%s cannot take %s", strings.TrimPrefix(cmd.CommandPath(), "opcompat "), words.Count(len(args), "argument"))
			if len(args) == 0 {
				err = errors.New("an argument is missing")
			}
		}
		return usageError(cmd, err)
	}
}

// checkCommand reports a word that names no command of root, which cobra would
// do in a form of its own and, after help, with exit code 0.
func checkCommand(root *cobra.Command, args []string) error {
	root.InitDefaultHelpCmd()
	root.InitDefaultCompletionCmd()
	if len(args) > 0 && args[0] == "help" {
		args = args[1:]
	}
	if len(args) == 0 || strings.HasPrefix(args[0], "-") || strings.HasPrefix(args[0], cobra.ShellCompRequestCmd) {
		return nil
	}
	var names []string
	for _, c := range root.Commands() {
		if c.Name() == args[0] || c.HasAlias(args[0]) {
			return nil
		}
		names = append(names, c.Name())
	}
	unknown := inputerr.At("", 0, "unknown command %q", args[0])
	if near := words.Nearest(args[0], names, 1); len(near) > 0 {
		return unknown.Try("Did you mean %s?", near[0])
	}
	return unknown.Try("For the list, run: opcompat --help")
}
