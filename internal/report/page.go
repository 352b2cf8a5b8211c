package report

import (
	"bufio"
	"embed"
	"html/template"
	"io"
	"strings"

	"github.com/opcompat/opcompat/internal/base/words"
)

//go:embed *.html *.css *.js
var pageFiles embed.FS

// writePage fills NAME.html. It can use the templates of page.html, and call
// text, withFlags, style and script beside funcs. The last two give what all pages share,
// and then NAME.css or NAME.js.
func writePage[Page pageOfFindings | historyPage | summaryView](w io.Writer, name string, funcs template.FuncMap, page Page) error {
	asset := func(extension string) (string, error) {
		shared, _ := pageFiles.ReadFile("page" + extension)
		own, err := pageFiles.ReadFile(name + extension)
		return string(shared) + string(own), err
	}
	t, err := template.New(name+".html").Funcs(funcs).Funcs(template.FuncMap{
		"text":      words.Printable,
		"withFlags": withFlags,
		"style": func() (template.CSS, error) {
			text, err := asset(".css")
			return template.CSS(text), err
		},
		"script": func() (template.JS, error) {
			text, err := asset(".js")
			return template.JS(text), err
		},
	}).ParseFS(pageFiles, name+".html", "page.html")
	if err != nil {
		return err
	}
	out := bufio.NewWriter(w)
	if err := t.Execute(out, page); err != nil {
		return err
	}
	return out.Flush()
}

// withFlags is text in which no line breaks at the hyphens of a flag.
func withFlags(text string) template.HTML {
	const longestFlag = 24 // A longer word must be free to break, on a phone.
	parts := strings.Split(words.Printable(text), " ")
	for i, part := range parts {
		if parts[i] = template.HTMLEscapeString(part); strings.HasPrefix(part, "-") && len(part) <= longestFlag {
			parts[i] = `<span class="flag">` + parts[i] + "</span>"
		}
	}
	return template.HTML(strings.Join(parts, " "))
}
