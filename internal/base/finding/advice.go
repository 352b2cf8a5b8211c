package finding

import (
	"regexp"
	"strings"
	"sync"
)

const wouldWork = "It would work with "

// WouldWork words advice that was tried. The flags are written as for a shell,
// and the remark says at what price.
func WouldWork(flags, remark string) string { return wouldWork + flags + ", " + remark + "." }

// untilRemark matches up to the first ", " that is outside quotes and before no flag.
var untilRemark = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?s)^(--(?:\\.|'[^']*'|[^'\\])*?), [^-]`) })

// AdvisedFlags returns the flags in a sentence of WouldWork's, or else "".
func AdvisedFlags(advice string) string {
	if rest, ok := strings.CutPrefix(advice, wouldWork); ok {
		if match := untilRemark().FindStringSubmatch(rest); match != nil {
			return match[1]
		}
	}
	return ""
}

// Step is one thing that a user can do next with a model.
type Step struct {
	Advice string `json:"advice"`
	// Flags are those that the advice names, if it was tried.
	Flags string `json:"flags,omitempty"`
	// Command can be pasted into a shell, or is "".
	Command string `json:"command,omitempty"`
}
