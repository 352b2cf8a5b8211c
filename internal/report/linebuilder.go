package report

import (
	"fmt"
	"strings"

	"github.com/opcompat/opcompat/internal/base/words"
)

// lineBuilder collects a text report.
type lineBuilder struct{ strings.Builder }

// linef adds one line, whatever its arguments hold.
func (b *lineBuilder) linef(format string, args ...any) {
	b.WriteString(words.Printable(fmt.Sprintf(format, args...)) + "\n")
}
