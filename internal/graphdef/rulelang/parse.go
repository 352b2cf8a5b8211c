package rulelang

import (
	"errors"
	"go/ast"
	"go/parser"
	"go/scanner"
	"maps"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/opcompat/opcompat/internal/base/inputerr"
	"github.com/opcompat/opcompat/internal/base/words"
	"github.com/opcompat/opcompat/internal/base/yamlfile"
)

// Expr is a parsed expression. It borrows Go's syntax, and so its parser.
type Expr struct {
	Source string
	Line   int

	tree    ast.Expr
	library *Library
	// A>B(x) calls an op in a namespace, unless A names something. So such an
	// expression is also parsed as comparing, and namespaces lists each A.
	comparing  ast.Expr
	namespaces []string
}

// IsOpCall reports whether the whole expression is one call of an op.
func (e *Expr) IsOpCall() bool {
	call, ok := e.tree.(*ast.CallExpr)
	if !ok {
		return false
	}
	name, _ := callee(call)
	return isOpName(name)
}

// Vocabulary gives the number of arguments of each word that a host adds to the
// language, or Name for one that is no function.
type Vocabulary map[string]int

// Name is the arity of a word that is not called.
const Name = -1

// Library reads the expressions of one file, and holds its functions.
type Library struct {
	vocabulary Vocabulary
	macros     map[string]*macro
	parts      map[string]*macro // of patterns
	lines      []string
}

type macro struct {
	params []string
	body   *Expr
}

// NewLibrary returns an empty library, from which to open files.
func NewLibrary(vocabulary Vocabulary) *Library {
	return &Library{vocabulary: vocabulary, macros: map[string]*macro{}}
}

// Text returns a value that must be a single one, and not blank.
func (l *Library) Text(v yamlfile.Value) (string, error) {
	if l.startsWithTag(v) {
		return "", v.Errorf("YAML reads a leading ! as a tag").Try("Quote the expression.")
	}
	text, err := v.Text()
	if text = strings.TrimSpace(text); err == nil && text == "" {
		err = v.Errorf("expected text here").Try("Write some, or remove the key.")
	}
	return text, err
}

// startsWithTag finds `when: ! flag`, from which YAML would silently take the
// "!" and so invert the condition. The tree keeps no trace of that.
func (l *Library) startsWithTag(v yamlfile.Value) bool {
	if v.Line() < 1 || v.Line() > len(l.lines) {
		return false
	}
	column := 0
	for _, r := range l.lines[v.Line()-1] {
		if column++; column == v.Column() {
			return r == '!'
		}
	}
	return false
}

// Expr reads an expression.
func (l *Library) Expr(v yamlfile.Value) (*Expr, error) {
	e, err := l.parse(v)
	if err != nil {
		return nil, err
	}
	return e, l.checkForm(v, e.tree)
}

const maxExpressionSize = 4096

// namespaceMark stands for the > in an op's name. To Go it is a letter.
const namespaceMark = "\u1433"

var namespacedCall = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`"(?:[^"\\]|\\.)*"|` + "`[^`]*`" + `|\b[A-Z]\w*(?:>[A-Z]\w*)+\s*[({]`)
})

func (l *Library) parse(v yamlfile.Value) (*Expr, error) {
	source, err := l.Text(v)
	if err != nil {
		return nil, err
	}
	if len(source) > maxExpressionSize {
		return nil, v.Errorf("the expression is longer than the limit of %d bytes", maxExpressionSize).Try("Name its parts under let.")
	}
	e := &Expr{Source: strings.ReplaceAll(source, "\n", " "), Line: v.Line(), library: l}
	if source = e.Source; strings.Contains(source, ">") {
		source = namespacedCall().ReplaceAllStringFunc(source, func(match string) string {
			if match[0] == '"' || match[0] == '`' {
				return match
			}
			e.namespaces = append(e.namespaces, match[:strings.IndexByte(match, '>')])
			return strings.ReplaceAll(match, ">", namespaceMark)
		})
	}
	if e.tree, err = parser.ParseExpr(source); err == nil && e.namespaces != nil {
		e.comparing, err = parser.ParseExpr(e.Source)
	}
	if list, ok := errors.AsType[scanner.ErrorList](err); ok {
		return nil, v.Errorf("cannot read %.80q: %s", e.Source, list[0].Msg).
			Try(`Write a list as list(1, 2), and a name that Go reserves as attr("type") or input("var").`)
	}
	return e, err
}

// Define reads entries of the form `name(a, b): expression`.
func (l *Library) Define(v yamlfile.Value) error {
	var defined []*macro
	err := v.Entries(func(key, _ yamlfile.Value) error {
		head, err := l.parse(key)
		if err != nil {
			return err
		}
		var names []string
		if call, ok := head.tree.(*ast.CallExpr); ok {
			for _, part := range append([]ast.Expr{call.Fun}, call.Args...) {
				names = append(names, identifier(part))
			}
		}
		if len(names) == 0 || slices.Contains(names, "") || isOpName(names[0]) || slices.Contains(defined, l.macros[names[0]]) {
			return key.Errorf("cannot define %q", head.Source).Try("Write name(a, b), with a new name that starts in lower case.")
		}
		l.macros[names[0]] = &macro{params: names[1:]}
		defined = append(defined, l.macros[names[0]])
		return nil
	})
	if err != nil {
		return err
	}
	// The bodies come second, so that one may call a function defined after it.
	return v.Entries(func(_, body yamlfile.Value) (err error) {
		defined[0].body, err = l.Expr(body)
		defined = defined[1:]
		return err
	})
}

func (l *Library) arity(name string) (int, bool) {
	if m := l.macros[name]; m != nil {
		return len(m.params), true
	}
	if f, ok := lazyFunctions[name]; ok {
		return f.arity, true
	}
	if f, ok := functions[name]; ok {
		return f.arity, true
	}
	n, ok := l.vocabulary[name]
	return n, ok && n != Name
}

func (l *Library) functionNames() []string {
	names := slices.Concat(slices.Collect(maps.Keys(functions)), slices.Collect(maps.Keys(lazyFunctions)),
		slices.Collect(maps.Keys(l.vocabulary)), slices.Collect(maps.Keys(l.macros)))
	slices.Sort(names)
	return slices.DeleteFunc(names, func(name string) bool { _, ok := l.arity(name); return !ok })
}

const didYouMean = "Did you mean "

// IsNearMiss reports whether a fault's remedy is one that Suggest found.
func IsNearMiss(fault *inputerr.Error) bool { return strings.HasPrefix(fault.Remedy, didYouMean) }

// Suggest returns a remedy that names the valid word which is nearly this one, if there is one.
func Suggest(word string, valid []string, otherwise string) string {
	if near := words.Nearest(word, valid, 1); len(near) > 0 {
		return didYouMean + near[0] + "?"
	}
	return otherwise
}
