package ccops

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
)

// value is a string or an integer that the source fixes.
type value struct {
	text     string // a number's too, in decimal
	n        int64
	isNumber bool
}

func numberValue(n int64) value { return value{strconv.FormatInt(n, 10), n, true} }

// helpers holds the functions of TensorFlow's headers that return an attr.
var helpers = map[string]string{
	"GetPaddingAttrString":               "padding: {'SAME', 'VALID'}",
	"GetPaddingAttrStringWithExplicit":   "padding: {'SAME', 'VALID', 'EXPLICIT'}",
	"GetExplicitPaddingsAttrString":      "explicit_paddings: list(int) = []",
	"GetMirrorPadModeAttrString":         "mode: {'REFLECT', 'SYMMETRIC'}",
	"GetConvnetDataFormatAttrString":     "data_format: {'NHWC', 'NCHW'} = 'NHWC'",
	"GetConvnet3dDataFormatAttrString":   "data_format: {'NDHWC', 'NCDHW'} = 'NDHWC'",
	"GetConvnetDataFormat2D3DAttrString": "data_format: {'NHWC', 'NCHW', 'NDHWC', 'NCDHW'} = 'NHWC'",
	"GetConvnetFilterFormatAttrString":   "filter_format: {'HWIO', 'OIHW'} = 'HWIO'",
	"GetConvnet3dFilterFormatAttrString": "filter_format: {'DHWIO', 'OIDHW'} = 'DHWIO'",
}

// text evaluates the one argument of a call as a string.
func (s *stream) text(call token, arguments []token) (string, error) {
	return s.textIn("", call, arguments)
}

// textIn is text for an expression that stands in a class.
func (s *stream) textIn(class string, call token, arguments []token) (string, error) {
	values, err := s.valuesIn(class, call, arguments)
	if err != nil {
		return "", err
	}
	if len(values) != 1 || values[0].isNumber {
		return "", rejected(call.place, "%s takes one string", call.text)
	}
	// A literal is passed as a char pointer, and what follows a NUL may be cut off.
	if strings.Contains(values[0].text, "\x00") {
		return "", call.errorf("cannot tell where the string ends: it holds a NUL").Try(`Inside a default value, write \\0.`)
	}
	return values[0].text, nil
}

// values evaluates the arguments of a call.
func (s *stream) values(call token, arguments []token) ([]value, error) {
	return s.valuesIn("", call, arguments)
}

func (s *stream) valuesIn(class string, call token, arguments []token) ([]value, error) {
	p := &valueParser{stream: s, rest: arguments, last: call, class: class}
	values := p.list()
	if len(p.rest) > 0 {
		p.unexpected()
	}
	return values, p.fault
}

// valueParser evaluates the C++ that is commonly used to build a string.
type valueParser struct {
	*stream
	rest    []token
	last    token
	nesting int
	fault   error
	// class is the one in which the expression stands, or "".
	class string
}

func (p *valueParser) take() token {
	p.last, p.rest = p.rest[0], p.rest[1:]
	return p.last
}

func (p *valueParser) accept(texts ...string) bool {
	for i, text := range texts {
		if textAt(p.rest, i) != text {
			return false
		}
	}
	p.last, p.rest = p.rest[len(texts)-1], p.rest[len(texts):]
	return true
}

func (p *valueParser) stop(err error) {
	if err != nil {
		p.fault, p.rest = cmp.Or(p.fault, err), nil
	}
}

func (p *valueParser) unexpected() {
	if len(p.rest) > 0 {
		p.take()
	}
	if p.last.kind == word {
		p.unknownName(p.last, p.last.text)
	}
	p.stop(p.last.errorf("cannot tell the value of the expression at %.60q", p.last.text).Try("Write it with literals, constants, + and StrCat."))
}

func (p *valueParser) unknownName(name token, head string) {
	p.stop(name.errorf("cannot tell the value of %.60s", strings.Replace(head, "...", "", 1)).
		Try(`Supply it with --cc-define '%.60s="TEXT"'.`, head))
}

func (p *valueParser) list() (values []value) {
	for more := len(p.rest) > 0 && p.rest[0].text != ")"; more; more = p.accept(",") {
		values = append(values, p.sum())
	}
	return values
}

func (p *valueParser) sum() value {
	parts := []value{p.term()}
	for p.accept("+") {
		if parts = append(parts, p.term()); parts[0].isNumber || parts[len(parts)-1].isNumber {
			p.unexpected()
		}
	}
	if len(parts) == 1 {
		return parts[0]
	}
	return p.join(parts)
}

func (p *valueParser) join(parts []value) value {
	var b strings.Builder
	for _, part := range parts {
		if p.stop(p.spend(len(part.text), p.last.place)); p.fault == nil {
			b.WriteString(part.text)
		}
	}
	return value{text: b.String()}
}

func (p *valueParser) term() (v value) {
	defer func() { p.nesting-- }()
	if p.nesting++; p.nesting > maxDepth {
		p.stop(p.last.errorf("values are nested deeper than the limit of %d", maxDepth).Try("Write the string out."))
	}
	switch name, rest := parseName(p.rest); {
	case len(p.rest) == 0:
		p.unexpected()
	case p.rest[0].kind == literal:
		v = p.literals()
	case name != nil && textAt(rest, 0) == "::": // a namespace before a function that --cc-define has replaced
		p.rest = rest[1:]
		return p.term()
	case name != nil:
		p.last, p.rest = name[len(name)-1].token, rest
		v = p.named(p.last, name[:len(name)-1])
	case p.accept("("):
		if v = p.sum(); !p.accept(")") {
			p.unexpected()
		}
	default:
		sign := int64(1)
		if len(p.rest) > 1 && p.accept("-") {
			sign = -1
		}
		if n, ok := integerValue(p.rest[0].text); ok {
			p.take()
			return numberValue(sign * n)
		}
		p.unexpected()
	}
	_ = p.accept(".", "c_str", "(", ")") || p.accept(".", "data", "(", ")")
	return v
}

func (p *valueParser) literals() value {
	var parts []value
	for len(p.rest) > 0 && p.rest[0].kind == literal {
		text, ok := stringValue(p.take().text)
		if parts = append(parts, value{text: text}); !ok {
			p.stop(p.last.errorf("cannot tell the bytes of %.60s", p.last.text).Try("Use a narrow string with C's escapes."))
		}
	}
	return p.join(parts)
}

// named evaluates a constant or a call.
func (p *valueParser) named(name token, scope []part) value {
	called := p.accept("(", ")")
	if !called && p.accept("(") {
		if !slices.Contains([]string{"StrCat", "string", "string_view", "StringPiece", "to_string"}, name.text) {
			p.unknownName(name, name.text+"(...)")
		}
		parts := p.list()
		if !p.accept(")") || name.text != "StrCat" && (len(parts) != 1 || parts[0].isNumber != (name.text == "to_string")) {
			p.unexpected()
		}
		return p.join(parts)
	}
	class := cmp.Or(classOf(scope), p.class)
	// TfOpKernel's OpName() gave this constant in the first releases of the shim.
	if called && name.text == "OpName" && len(scope) > 0 && p.memberOf(class, name.text, 0).places == nil && p.memberOf(class, "kOpName", 0).places != nil {
		name.text, called = "kOpName", false
	}
	// A name from a class that was not found is not one from elsewhere. Namespaces
	// are passed over: a name with two values is refused anyway.
	if len(scope) == 0 || p.isNamespace(class) || p.memberOf(class, name.text, 0).places != nil {
		if v, declared := p.declared(class, name, called); declared {
			return v
		}
	}
	text, known := helpers[name.text]
	switch {
	case !called:
		p.unknownName(name, name.text)
	case !known:
		p.unknownName(name, name.text+"()")
	}
	return value{text: text}
}
