package ccops

import (
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/opcompat/opcompat/internal/base/inputerr"
	"github.com/opcompat/opcompat/registry"
)

// FuzzRead holds that any text gives ops or an error with its place, and gives
// the same ops when it is saved with CRLF.
func FuzzRead(f *testing.F) {
	for _, c := range slices.Concat(textCases, macroCases, includeCases, conditionCases) {
		f.Add(c.source, c.more["src/a.h"])
	}
	f.Add(`REGISTER_OP("A").Input("x: Ref(N * T)").Attr("N: int >= 2 = 2").Attr("T: {numbertype, bool} = DT_BOOL").Deprecated(3, "No")
		.Attr("s: list({'a', \"b\"}) = ['a']").Attr("h: shape = { dim { size: 1 } }").Doc("A.\n\nx: In\n  here")
		.Output("y: variant").SetTypeConstructor(full_type::Unary(TFT_DATASET, "T"));`, "")
	f.Add(typed+"#if A || B > 2\nTF_CALL_ALL_TYPES(G) MINE(K)\n#endif\nusing R = float; K(R)", "")
	f.Add("#include \"a.h\"\nREGISTER_TF_OP_SHIM(ChopKernel<int>);", shimHeader)
	f.Fuzz(func(t *testing.T, source, header string) {
		ops, _, err := files{"src/a.cc": source, "src/a.h": header}.read(Options{})
		if fault := new(inputerr.Error); err != nil && (!errors.As(err, &fault) || fault.File == "") {
			t.Fatalf("the error has no place: %v", err)
		}
		for _, op := range ops {
			if op.File == "" || op.Line < 1 {
				t.Fatalf("%s has no place", op.Name)
			}
		}
		if strings.Contains(source, "\r") || strings.HasPrefix(source, "\xff") || strings.HasPrefix(source, "\xfe") {
			return
		}
		again, _, _ := files{"src/a.cc": strings.ReplaceAll(source, "\n", "\r\n"), "src/a.h": header}.read(Options{})
		if !slices.EqualFunc(ops, again, (*registry.Op).Equal) {
			t.Fatalf("with LF: %s\nwith CRLF: %s", brief(ops), brief(again))
		}
	})
}
