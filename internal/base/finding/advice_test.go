package finding

import (
	"testing"

	"github.com/opcompat/opcompat/internal/base/words"
)

func TestAdviceGivesItsFlagsBack(t *testing.T) {
	for _, value := range []string{"a", "a,b", "a,", "a, b", "it's, here", "two\nlines", `\`, ""} {
		flags := "--signature " + words.Shell(value) + " --signature " + words.Shell(value)
		if got := AdvisedFlags(WouldWork(flags, "which drops one thing, and another's")); got != flags {
			t.Errorf("got %q, want %q", got, flags)
		}
	}
	if got := AdvisedFlags("If it is a custom op, name it with --extra-ops, or else."); got != "" {
		t.Errorf("advice that was not tried has the flags %q", got)
	}
}
