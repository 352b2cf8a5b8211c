package ccops

import (
	"fmt"
	"strconv"
	"strings"
	"testing"

	"github.com/opcompat/opcompat/internal/testkit/capped"
)

func TestLimits(t *testing.T) {
	doubling := func(first, next string) string {
		for i := range 60 {
			first += fmt.Sprintf(next, i+1, i)
		}
		return first
	}
	nested := func(open, inner, closer string) string {
		return strings.Repeat(open, 5000) + inner + strings.Repeat(closer, 5000)
	}
	// numbered makes n files. In their texts, %[1]s is the number and %[2]s the next.
	numbered := func(n int, name, text string) files {
		all := files{}
		for i := range n {
			all[fmt.Sprintf(name, i)] = fmt.Sprintf(text+"%.0[1]s%.0[2]s", strconv.Itoa(i), strconv.Itoa(i+1))
		}
		return all
	}
	for name, build := range map[string]func() sourceCase{
		"macros": func() sourceCase {
			return sourceCase{fails: "20000000 steps", source: doubling("#define a0 \"\"\n", "#define a%d a%d a%[2]d\n") + `REGISTER_OP("_A").Doc(a60);`}
		},
		"constants": func() sourceCase {
			return sourceCase{fails: "20000000 steps", source: doubling("const string a0 = \""+strings.Repeat("x", 1000)+"\";\n", "const string a%d = a%d + a%[2]d;\n") + `REGISTER_OP("A").Doc(a60);`}
		},
		"bases": func() sourceCase {
			return sourceCase{fails: "20000000 steps", source: "struct A : A, A, A, A, A, A, A, A {}; REGISTER_TF_OP_SHIM(A);"}
		},
		"aliases": func() sourceCase {
			return sourceCase{fails: "20000000 steps", source: typed + "using a0 = float;" + doubling("", strings.Repeat("using a%[1]d = a%[2]d;", 9)) + "K(a15)"}
		},
		"headers that double": func() sourceCase {
			return sourceCase{fails: "20000000 steps", source: `#include "h0.h"`, more: numbered(40, "src/h%d.h", "#include \"h%[2]s.h\"\n#include \"h%[2]s.h\"\n")}
		},
		"guarded headers that double": func() sourceCase {
			return sourceCase{fails: "20000000 steps", source: `#include "h0.h"`,
				more: numbered(40, "src/h%d.h", "#pragma once\n#if X%[1]s\n#include \"h%[2]s.h\"\n#else\n#include \"h%[2]s.h\"\n#endif\n")}
		},
		"all files": func() sourceCase {
			return sourceCase{fails: "500000000 steps", more: numbered(500, "src/s%d.cc", doubling("#define a0 \""+strings.Repeat("x", 4000)+"\"\n", "#define a%d a%d a%[2]d\n")+`REGISTER_OP("A").SetShapeFn(a11);`)}
		},
		"size": func() sourceCase {
			all, comment := files{}, "//"+strings.Repeat("x", 32<<20)
			for i := range 9 {
				all[fmt.Sprintf("src/s%d.cc", i)] = comment
			}
			return sourceCase{fails: "256 MiB", more: all}
		},
		"directives": func() sourceCase {
			all := numbered(3, "src/s%d.cc", `#include "h%[1]s.h"`)
			for i := range 3 {
				all[fmt.Sprintf("src/h%d.h", i)] = "#pragma " + strings.Repeat("x ", 1_500_000)
			}
			return sourceCase{fails: "4000000 names", more: all}
		},
		"arguments": func() sourceCase {
			return sourceCase{fails: "limit", source: "#define F(x) x\nREGISTER_OP(" + nested("F(", `"A"`, ")") + ");"}
		},
		"parentheses": func() sourceCase {
			return sourceCase{fails: "nested deeper", source: "REGISTER_OP(" + nested("(", `"A"`, ")") + ");"}
		},
		"includes": func() sourceCase {
			return sourceCase{fails: "nested deeper", source: `#include "h0.h"`, more: numbered(300, "src/h%d.h", `#include "h%[2]s.h"`)}
		},
		"conditions": func() sourceCase {
			return sourceCase{fails: "nested deeper", source: nested("#if X\n", "", "#endif\n")}
		},
		"worlds": func() sourceCase {
			return sourceCase{fails: "1024 ways", source: "REGISTER_OP(\"A\")\n" + strings.Repeat("#if X\n.SetShapeFn()\n#endif\n", 40) + ";"}
		},
		"tokens": func() sourceCase {
			return sourceCase{fails: "2000000 tokens", source: strings.Repeat("#\n", maxTokens+1)}
		},
		"kernels of one op": func() sourceCase {
			return sourceCase{fails: "10000 kernels", source: `REGISTER_OP("A");` + strings.Repeat(`REGISTER_KERNEL_BUILDER(Name("A").Device("CPU"), K);`, 10_001)}
		},
		"conditions elsewhere": func() sourceCase {
			return sourceCase{want: "A()", source: strings.Repeat("#if X\nint x;\n#endif\n", 5000) + `REGISTER_OP("A");`}
		},
	} {
		t.Run(name, func(t *testing.T) { capped.Run(t, func(t *testing.T) { build().run(t) }) })
	}
}
