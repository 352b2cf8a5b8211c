package infer

// flowOps hand their inputs on. What calls a function is left to the caller of
// Outputs, which can see the function.
func flowOps() family {
	return family{
		`Identity RefIdentity StopGradient PreventGradient Snapshot GuaranteeConst CheckNumerics CheckNumericsV2 Print
		DebugGradientIdentity Switch RefSwitch Enter RefEnter Exit RefExit NextIteration RefNextIteration LoopCond`: every(
			func(c *context) Fact { return c.in(0) }),
		"IdentityN": func(c *context, out []Fact) { copy(out, c.Inputs) },
		"EnsureShape": every(func(c *context) Fact {
			return c.in(0).Refined(Fact{Shape: c.shapeAttr("shape")})
		}),
		"Merge RefMerge": merge,
		// A copy is made in order to be changed in place.
		"DeepCopy InplaceAdd InplaceSub InplaceUpdate": each(like(0)),
	}
}

func merge(c *context, out []Fact) {
	out[0] = c.in(0)
	for _, in := range c.Inputs {
		out[0] = Join(out[0], in)
	}
	if len(out) > 1 {
		out[1] = Fact{Shape: Shaped(), Excludes: Negative}
	}
}
