package cli_test

import (
	"io"
	"strings"
	"testing"

	"github.com/opcompat/opcompat/internal/cli"
	"github.com/opcompat/opcompat/internal/testkit/capped"
)

// endlessList is what the program yes writes.
type endlessList struct{}

func (endlessList) Read(p []byte) (int, error) { return copy(p, strings.Repeat("y\n", 1<<15)), nil }

func TestAnEndlessListOfModelsIsRefused(t *testing.T) {
	capped.Run(t, func(t *testing.T) {
		var stderr strings.Builder
		code := cli.Main([]string{"validate", "--files-from", "-", "--against", "tf@2.19"}, endlessList{}, io.Discard, &stderr)
		if code != 2 || !strings.Contains(stderr.String(), "larger than 256 MiB") {
			t.Errorf("exit %d: %s", code, &stderr)
		}
	})
}
