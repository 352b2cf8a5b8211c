package infer

import "slices"

// joinOps put tensors together, take them apart, and repeat or pad them.
func joinOps() family {
	return family{
		"Pack": every(pack),
		"ConcatV2": every(func(c *context) Fact {
			last := max(0, len(c.Inputs)-1)
			return concatenate(c, c.Inputs[:last], last)
		}),
		"Concat": every(func(c *context) Fact { return concatenate(c, c.Inputs[min(1, len(c.Inputs)):], 0) }),
		"Unpack": unpack,
		"Split": func(c *context, out []Fact) {
			split(c, out, c.in(1), 0, func(_ int, whole int64) int64 { return quotient(whole, c.sizeAttr("num_split")) })
		},
		"SplitV": splitV,
		"Tile":   every(tile),
		"Pad":    each(pad).excluding(keeping(nonFinite | Negative)),
		"PadV2":  each(pad).excluding(func(c *context) Special { return excludedByAll(c.in(0), c.in(2)) }),

		"MirrorPad":                    each(pad).picking(),
		"ReverseV2":                    every(reverse),
		"Reverse ReverseSequence Roll": each(like(0)).picking(),
		"DynamicPartition": each(func(c *context) Shape {
			return concat(Shaped(Unknown), c.in(0).from(c.in(1).Rank()))
		}),
		"DynamicStitch ParallelDynamicStitch": each(stitch),
	}
}

func pack(c *context) Fact {
	s := common(c.Inputs...).inserted(c.number("axis"), int64(len(c.Inputs)))
	axis, _ := s.axis(c.number("axis"))
	f := folded(s, func(at []int64) Element {
		part := c.in(int(at[axis]))
		return part.at(slices.Delete(at, axis, axis+1))
	}, c.Inputs...)
	f.Excludes = excludedByAll(c.Inputs...)
	return f
}

func concatenate(c *context, parts []Fact, axisInput int) Fact {
	s, f := common(parts...), Fact{}
	named, known := c.integer(axisInput)
	if axis, ok := s.axis(named); ok && known {
		var total int64
		for _, part := range parts {
			total = sum(total, part.Dim(axis))
		}
		f = folded(s.with(axis, total), func(at []int64) Element {
			for _, part := range parts {
				if at[axis] < part.Dim(axis) {
					return part.at(at)
				}
				at[axis] -= part.Dim(axis)
			}
			return Element{}
		}, parts...)
	} else if s.Rank() > 0 { // Some kernels join scalars into a vector.
		f.Shape = OfRank(s.Rank())
	}
	f.Excludes = excludedByAll(parts...)
	return f
}

func unpack(c *context, out []Fact) {
	x := c.in(0)
	s := x.without(c.number("axis"))
	axis, _ := x.axis(c.number("axis"))
	for i := range out {
		out[i] = moved(x, s, func(at []int64) []int64 { return slices.Insert(slices.Clone(at), axis, int64(i)) })
	}
}

// split cuts x into parts whose sizes come from a function of the whole's.
func split(c *context, out []Fact, x Fact, axisInput int, size func(part int, whole int64) int64) {
	named, known := c.integer(axisInput)
	axis, ok := x.axis(named)
	var offset int64
	for i := range out {
		if !known || !ok {
			out[i] = Fact{Shape: OfRank(x.Rank()), Excludes: x.excluded()}
			continue
		}
		s := x.with(axis, size(i, x.Dim(axis)))
		out[i] = moved(x, s, func(at []int64) []int64 {
			at[axis] = sum(at[axis], offset)
			return at
		})
		offset = sum(offset, s.Dim(axis))
	}
}

// splitV gives the part of size -1 what the others leave.
func splitV(c *context, out []Fact) {
	var taken int64
	open := 0
	for i := range out {
		if size := c.sizeAt(1, i); size == Unknown {
			open++
		} else {
			taken = sum(taken, size)
		}
	}
	split(c, out, c.in(0), 2, func(part int, whole int64) int64 {
		if size := c.sizeAt(1, part); size != Unknown || open > 1 || len(out) != len(c.in(1).Elements) {
			return size
		}
		return difference(whole, taken)
	})
}

func tile(c *context) Fact {
	x := c.in(0)
	s := OfRank(x.Rank()).refined(OfRank(c.spelled(1).Rank()))
	for axis := range s.Dims {
		s.Dims[axis] = product(x.Dim(axis), c.sizeAt(1, axis))
	}
	return moved(x, s, func(at []int64) []int64 {
		for axis := range at {
			at[axis] %= max(1, x.Dim(axis))
		}
		return at
	})
}

func pad(c *context) Shape {
	s := OfRank(c.in(0).Rank())
	if c.in(1).Rank() == 2 {
		s = s.refined(OfRank(int(min(c.dim(1, 0), maxRank+1))))
	}
	for axis := range s.Dims {
		s.Dims[axis] = sum(c.dim(0, axis), c.sizeAt(1, 2*axis), c.sizeAt(1, 2*axis+1))
	}
	return s
}

func reverse(c *context) Fact {
	x := c.in(0)
	axes, known := c.in(1).ints()
	return moved(x, x.Shape, func(at []int64) []int64 {
		if !known {
			return nil
		}
		for axis := range at {
			if slices.Contains(axes, axis) || slices.Contains(axes, axis-len(at)) {
				at[axis] = x.Dim(axis) - 1 - at[axis]
			}
		}
		return at
	})
}

// stitch has as many rows as the largest index needs.
func stitch(c *context) Shape {
	var row Shape
	var rows int64
	n := len(c.Inputs) / 2
	for i, indices := range c.Inputs[:n] {
		row = row.refined(c.in(n + i).from(indices.Rank()))
		values, known := indices.ints()
		if !known {
			rows = Unknown
		} else if rows != Unknown && len(values) > 0 {
			rows = max(rows, sum(int64(slices.Max(values)), 1))
		}
	}
	return concat(Shaped(rows), row)
}
