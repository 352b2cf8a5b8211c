package infer

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/opcompat/opcompat/history"
	"github.com/opcompat/opcompat/internal/ops/attrvalue"
	"github.com/opcompat/opcompat/registry"
)

// A chain of random ops runs on a number, and its facts on nothing but the constants.
func TestBoundsHoldWhateverTheInput(t *testing.T) {
	release, err := history.Load("2.19.1")
	if err != nil {
		t.Fatal(err)
	}
	float, _ := registry.ParseDataType("float")
	ops := []struct {
		name  string
		apply func(x, c float64) float64
	}{
		{"AddV2", func(x, c float64) float64 { return x + c }}, {"Sub", func(x, c float64) float64 { return x - c }},
		{"Mul", func(x, c float64) float64 { return x * c }}, {"Maximum", math.Max}, {"Minimum", math.Min},
		{"Neg", func(x, _ float64) float64 { return -x }}, {"Tanh", func(x, _ float64) float64 { return math.Tanh(x) }},
		{"Round", func(x, _ float64) float64 { return math.RoundToEven(x) }}, {"Relu6", func(x, _ float64) float64 { return min(max(x, 0), 6) }},
	}
	random, bounded := rand.New(rand.NewPCG(1, 2)), 0
	for range 2000 {
		x, fact := []float64{random.NormFloat64() * 300, math.Inf(1), math.Inf(-1)}[random.IntN(3)], Fact{DType: float}
		for range 5 {
			op, c := ops[random.IntN(len(ops))], float64(float32(random.NormFloat64()*100))
			constant := Fact{DType: float, Shape: Shaped(), Elements: []Element{floatElement(c)}}
			def := release.Op(op.name)
			n := Node{Def: def, Attrs: attrvalue.With(nil, "T", attrvalue.Type(float)), Inputs: []Fact{fact, constant}[:len(def.Inputs)]}
			x, fact = float64(float32(op.apply(x, c))), Outputs(n)[0]
			if fact.Within(math.Nextafter(x, math.Inf(1)), math.Inf(1)) && !math.IsInf(x, 1) ||
				fact.Within(math.Inf(-1), math.Nextafter(x, math.Inf(-1))) && !math.IsInf(x, -1) {
				t.Fatalf("%s gives %v, outside the bounds of %#v", op.name, x, fact)
			}
			if fact.Within(-1e30, 1e30) {
				bounded++
			}
		}
	}
	if bounded < 2000 {
		t.Errorf("only %d of 10,000 results have bounds", bounded)
	}
}
