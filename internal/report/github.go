package report

import (
	"bufio"
	"fmt"
	"io"
	"strings"

	"github.com/opcompat/opcompat/internal/base/words"
)

// GitHub writes workflow commands, which GitHub Actions shows as annotations.
// It shows only a few for each step, so info is left out.
func GitHub(w io.Writer, f Findings) error {
	data := strings.NewReplacer("%", "%25", "\n", "%0A")
	property := strings.NewReplacer("%", "%25", ":", "%3A", ",", "%2C")
	out := bufio.NewWriter(w)
	for _, item := range f.ranked() {
		command := "notice"
		switch {
		case item.Fails:
			command = "error"
		case item.Level == LevelWarning:
			command = "warning"
		case item.Level == LevelInfo:
			continue
		}
		place := ""
		if item.File != "" {
			place = "file=" + property.Replace(words.Printable(repositoryPath(item.File))) + ","
			if item.Line > 0 {
				place += fmt.Sprintf("line=%d,", item.Line)
			}
		}
		_, _ = fmt.Fprintf(out, "::%s %stitle=%s::%s\n", command, place, property.Replace(item.Rule), data.Replace(item.fullText()))
	}
	plain := NewGuard(out, Style{})
	for _, line := range printableLines(f.summaryLines()) {
		_, _ = fmt.Fprintln(plain, "opcompat:", line)
	}
	return out.Flush()
}
