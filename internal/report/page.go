package report

import (
	"bufio"
	"html/template"
	"io"

	"github.com/opcompat/opcompat/internal/words"
)

// writePage fills an HTML template, which can call text beside funcs.
func writePage[Page pageOfFindings | historyPage](w io.Writer, source string, funcs template.FuncMap, page Page) error {
	t, err := template.New("page").Funcs(template.FuncMap{"text": words.Printable}).Funcs(funcs).Parse(source)
	if err != nil {
		return err
	}
	out := bufio.NewWriter(w)
	if err := t.Execute(out, page); err != nil {
		return err
	}
	return out.Flush()
}
