package ccops

import (
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"

	"google.golang.org/protobuf/encoding/prototext"

	"github.com/opcompat/opcompat/internal/wire/pbtext"
	"github.com/opcompat/opcompat/internal/wire/tfpb"
)

// parseDefault reads a default, which is a field of AttrValue in protobuf text.
func parseDefault(element string, isList bool, text string) (*tfpb.AttrValue, error) {
	text = strings.Trim(text, spaces)
	bad := fmt.Errorf("%.60q is not a valid default", text)
	items := text
	if isList {
		if len(text) < 2 || text[0] != '[' || text[len(text)-1] != ']' {
			return nil, fmt.Errorf("%w: a list stands in [ ]", bad)
		}
		if items = strings.Trim(text[1:len(text)-1], spaces); items == "" {
			return &tfpb.AttrValue{Value: &tfpb.AttrValue_List{List: new(tfpb.AttrValue_ListValue)}}, nil
		}
	}
	if element == "int" || element == "float" {
		if v := numbers(strings.Split(items, ","), element == "float", isList); v != nil {
			return v, nil
		}
		return nil, bad
	}
	field := element
	if element == "string" || element == "bool" {
		field = element[:1]
	}
	if text = field + ": " + plainStrings(items); isList {
		text = "list { " + field + ": [" + plainStrings(items) + "\n] }"
	}
	v := new(tfpb.AttrValue)
	if tooDeep(text) || prototext.Unmarshal([]byte(text), v) != nil {
		return nil, bad
	}
	return v, nil
}

// plainStrings respells strings for prototext, which takes no line break in one.
func plainStrings(text string) string {
	var out []byte
	for {
		at := strings.IndexAny(text, `"'`)
		c := cursor{text[max(0, at):]}
		value, ok := c.quoted()
		if !ok {
			return string(out) + text
		}
		out, text = pbtext.AppendQuoted(append(out, text[:at]...), []byte(value)), c.rest
	}
}

// numbers returns nil for text that is not valid. It does without prototext, as
// TensorFlow does: to its parser 010 is ten, and a float is rounded only once.
func numbers(items []string, float, isList bool) *tfpb.AttrValue {
	list := new(tfpb.AttrValue_ListValue)
	for _, item := range items {
		item = strings.Trim(item, spaces)
		n, intErr := strconv.ParseInt(item, 10, 64)
		f, isFloat := parseFloat(item)
		switch {
		case strings.HasPrefix(strings.TrimLeft(item, "-"), "00"):
			return nil
		case float && isFloat:
			list.F = append(list.F, f)
		case !float && intErr == nil:
			list.I = append(list.I, n)
		default:
			return nil
		}
	}
	switch {
	case isList:
		return &tfpb.AttrValue{Value: &tfpb.AttrValue_List{List: list}}
	case len(items) > 1:
		return nil
	case float:
		return &tfpb.AttrValue{Value: &tfpb.AttrValue_F{F: list.F[0]}}
	}
	return &tfpb.AttrValue{Value: &tfpb.AttrValue_I{I: list.I[0]}}
}

func parseFloat(text string) (float32, bool) {
	switch text = strings.ToLower(text); {
	case text == "-nan":
		return math.Float32frombits(0xffc00000), true
	case strings.Contains(text, "x"):
		text += "p0" // a whole number in hexadecimal
	}
	f, err := strconv.ParseFloat(text, 32)
	return float32(f), (err == nil || errors.Is(err, strconv.ErrRange)) && !strings.Contains(text, "_")
}

// tooDeep keeps prototext from recursing without bound.
func tooDeep(text string) bool { return strings.Count(text, "{")+strings.Count(text, "<") > 10_000 }
