package cli_test

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/opcompat/opcompat/history"
	"github.com/opcompat/opcompat/internal/base/releasename"
	"github.com/opcompat/opcompat/internal/cli"
	"github.com/opcompat/opcompat/internal/testkit/fakepython"
)

func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){
		"opcompat":   func() { os.Exit(cli.Main(os.Args[1:], os.Stdin, os.Stdout, os.Stderr)) },
		"fakepython": fakepython.Main,
	})
}

// TestScripts runs testdata/script. A script finds the checkout at $ROOT and
// the real data at $SHARED. There are $RELEASES built-in releases, the last is
// $NEWEST, of $NEWEST_LINE, and $NEXT_LINE follows it. One command is ours:
//
//	exits CODE PROGRAM ARG...    run it and require that exit code
func TestScripts(t *testing.T) {
	root, err := filepath.Abs("../..")
	if err != nil {
		t.Fatal(err)
	}
	releases := history.Releases()
	newest := releases[len(releases)-1].Version
	line, _ := releasename.ParseLine(newest)
	testscript.Run(t, testscript.Params{
		Dir: "testdata/script",
		Setup: func(env *testscript.Env) error {
			env.Setenv("ROOT", root)
			env.Setenv("SHARED", filepath.Join(filepath.Dir(root), "shared"))
			env.Setenv("RELEASES", strconv.Itoa(len(releases)))
			env.Setenv("NEWEST", newest)
			env.Setenv("NEWEST_LINE", line.String())
			env.Setenv("NEXT_LINE", (line + 1).String())
			return nil
		},
		Condition: func(name string) (bool, error) {
			if name != "shared" {
				return false, errors.New("unknown condition " + name)
			}
			_, err := os.Stat(filepath.Join(root, "..", "shared", "registries"))
			return err == nil, nil
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){"exits": exits},
	})
}

func exits(ts *testscript.TestScript, negated bool, args []string) {
	if negated || len(args) < 2 {
		ts.Fatalf("usage: exits CODE PROGRAM ARG...")
	}
	code := 0
	var exit *exec.ExitError
	if err := ts.Exec(args[1], args[2:]...); errors.As(err, &exit) {
		code = exit.ExitCode()
	} else {
		ts.Check(err)
	}
	if strconv.Itoa(code) != args[0] {
		ts.Fatalf("exit code %d, want %s", code, args[0])
	}
}
