package ccops

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/opcompat/opcompat/internal/base/builds"
	"github.com/opcompat/opcompat/registry"
)

// randomProject has headers that define, use and include one another in every way
// that could make one matter to a file that comes later.
func randomProject(random *rand.Rand) files {
	const headers = 6
	pick := func(from ...string) string { return from[random.IntN(len(from))] }
	kernel := func(t string) string {
		return `REGISTER_KERNEL_BUILDER(Name("A").Device(DEVICE_CPU).TypeConstraint<` + t + `>("T"), K);`
	}
	var body func(first, depth int) string
	body = func(first, depth int) (text string) {
		for range 1 + random.IntN(4) {
			n, t := fmt.Sprint(random.IntN(2)), pick("float", "double", "int8", "bool", "half", "Real", "TYPE")
			include := ""
			if first < headers {
				include = fmt.Sprintf(`#include "h%d.h"`, first+random.IntN(headers-first))
			}
			nested := ""
			if depth < 2 {
				nested = pick("#if ", "#ifndef ") + "F" + n + "\n" + body(first, depth+1) + "#endif"
			}
			text += pick(include, include, include, include, nested, "#define F"+n+" 1", "#undef F"+n, "#define TYPE "+pick("int16", "uint8"), "using Real = "+pick("int32", "int64")+";",
				"#define M"+n+"(T) "+kernel("T"), "#define M"+n+"(T) int x;", "#define N(T) M"+n+"(T)", "#define P(n, T) M##n(T)", "#undef M"+n,
				"M"+n+"("+t+");", "N("+t+");", "P("+n+", "+t+");", kernel(t), "int y;") + "\n"
		}
		return text
	}
	project := files{"src/ops.cc": `REGISTER_OP("A").Attr("T: type");`}
	for i := range headers {
		project[fmt.Sprintf("src/h%d.h", i)] = pick("", "#pragma once\n") + body(i+1, 0)
		project[fmt.Sprintf("src/s%d.cc", i)] = body(0, 0) + body(0, 0)
	}
	return project
}

// kernelsByBuild spells which kernels each build has. How often a header's kernel
// is met plays no part.
func kernelsByBuild(reg *registry.Registry) string {
	has := map[string]bool{}
	for _, k := range reg.Kernels().Of("A") {
		for i := range int64(9) {
			if build := (builds.Box{"F0": {i/3 - 1}, "F1": {i%3 - 1}}); k.When == nil || k.When.Has(build) {
				for _, c := range k.Constraints {
					has[fmt.Sprint(i, c.Allowed)] = true
				}
				has[fmt.Sprint(i, k.Unread)] = true
			}
		}
	}
	return fmt.Sprint(has)
}

func TestPassingOverHeadersChangesNothing(t *testing.T) {
	random, withKernels := rand.New(rand.NewPCG(3, 4)), 0
	for range 1000 {
		project := randomProject(random)
		var results [2]string
		for i, readsAll := range []bool{true, false} {
			reg, err := project.registry(Options{}, readsAll)
			if results[i] = fmt.Sprint(err); err == nil {
				results[i] = kernelsByBuild(reg)
			}
		}
		if results[0] != results[1] {
			t.Fatalf("reading all:\n%s\nand else:\n%s\nof %q", results[0], results[1], project)
		}
		if strings.HasPrefix(results[0], "map[") && results[0] != "map[]" {
			withKernels++
		}
	}
	if withKernels < 600 {
		t.Errorf("only %d projects had kernels", withKernels)
	}
}

// TestWorkGrowsWithTheFiles counts steps, so that the machine's speed plays no part.
func TestWorkGrowsWithTheFiles(t *testing.T) {
	steps := func(n int) int {
		project, all := files{}, "#pragma once\n"
		for i := range n {
			all += fmt.Sprintf("#include \"h%d.h\"\n", i)
			project[fmt.Sprintf("src/h%d.h", i)] = fmt.Sprintf("#pragma once\n#define N%d \"n: int\"\nconst char k%[1]d[] = \"k: int\";\nREGISTER_OP(\"H%[1]d\");\n", i) + strings.Repeat("int f(int x);\n", 200)
			project[fmt.Sprintf("src/s%d.cc", i)] = fmt.Sprintf("#include \"all.h\"\nREGISTER_OP(\"A%d\").Attr(N%[1]d).Attr(k%[1]d);", i)
		}
		project["src/all.h"] = all
		r, _ := newReader(project.source(), Options{})
		for i := range n {
			if err := r.readUnit(fmt.Sprintf("src/s%d.cc", i), false); err != nil {
				t.Fatal(err)
			}
		}
		if len(r.sighted) != 2*n {
			t.Fatalf("found %d ops in %d files", len(r.sighted), 2*n)
		}
		return r.allSteps
	}
	if few, many := steps(50), steps(200); many > 5*few {
		t.Errorf("four times the files take %d steps in place of %d", many, few)
	}
}
