package migrate

import (
	"slices"
	"strings"

	"github.com/opcompat/opcompat/internal/graphdef/rulelang"
)

// einsum expands an equation of one or two operands into transposes, sums and
// one BatchMatMul. All sizes are taken at run time, so no shape need be known.
// An ellipsis is folded into one axis, and unfolded in the result.
func einsum(b rulelang.Builder, equation rulelang.Text, inputs rulelang.List) (rulelang.Value, error) {
	terms, result, ok := parseEquation(equation)
	if !ok || len(terms) != len(inputs) || len(terms) > 2 || !validLabels(terms, result) {
		return nil, rulelang.Cannotf("the equation %s is not valid", equation)
	}
	c := &contraction{build: b}
	operands := make([]labelled, len(terms))
	for i, term := range terms {
		operands[i] = labelled{inputs[i], term}
	}
	folded := c.foldEllipsis(operands)
	if folded == nil {
		result = strings.ReplaceAll(result, ellipsis, "")
	}
	for i := range operands {
		operands[i] = c.sumOut(c.diagonals(operands[i]), result+operands[len(operands)-1-i].labelsIf(len(operands) == 2))
	}
	out := operands[0]
	if len(operands) == 2 {
		out = c.contract(operands[0], operands[1], result)
	}
	t := c.arrange(c.inflate(out, result), result).tensor
	if at := strings.Index(result, ellipsis); at >= 0 {
		shape := c.op("Shape", t)
		t = c.op("Reshape", t, c.concat(c.part(shape, rulelang.Int(0), rulelang.Int(at)), folded, c.part(shape, rulelang.Int(at+1), nil)))
	}
	return t, c.err
}

// ellipsis is the label that stands for "...".
const ellipsis = "*"

func parseEquation(equation rulelang.Text) (terms []string, result string, ok bool) {
	left, result, ok := strings.Cut(strings.NewReplacer("...", ellipsis, " ", "").Replace(string(equation)), "->")
	return strings.Split(left, ","), result, ok
}

// sumsAlone reports whether an equation sums over a label that only one operand has.
func sumsAlone(equation rulelang.Text) bool {
	terms, result, _ := parseEquation(equation)
	for i, term := range terms {
		if among(term, result+strings.Join(slices.Concat(terms[:i], terms[i+1:]), ""), false) != "" {
			return true
		}
	}
	return false
}

func validLabels(terms []string, result string) bool {
	all := strings.Join(terms, "")
	for _, label := range all + result {
		isLetter := label >= 'a' && label <= 'z' || label >= 'A' && label <= 'Z'
		if string(label) != ellipsis && (!isLetter || !strings.ContainsRune(all, label)) {
			return false
		}
	}
	return !slices.ContainsFunc(append(slices.Clip(terms), result), func(term string) bool { return strings.Count(term, ellipsis) > 1 })
}

// labelled is a tensor with one label for each axis.
type labelled struct {
	tensor rulelang.Value
	labels string
}

func (l labelled) labelsIf(wanted bool) string {
	if wanted {
		return l.labels
	}
	return ""
}

// axes returns the position of each of these labels. One that is given again gets its next position.
func (l labelled) axes(labels string) rulelang.List {
	axes, left := rulelang.List{}, []rune(l.labels)
	for _, label := range labels {
		at := slices.Index(left, label)
		axes, left[at] = append(axes, rulelang.Int(at)), 0
	}
	return axes
}

// among returns those of labels that are, or are not, in set.
func among(labels, set string, in bool) string {
	return strings.Map(func(label rune) rune {
		if strings.ContainsRune(set, label) == in {
			return label
		}
		return -1
	}, labels)
}

// contraction builds the nodes of one einsum. The first error sticks.
type contraction struct {
	build rulelang.Builder
	err   error
}

func (c *contraction) do(build func() (rulelang.Value, error)) rulelang.Value {
	var v rulelang.Value = rulelang.List{}
	if c.err == nil {
		v, c.err = build()
	}
	return v
}

func (c *contraction) op(name string, args ...rulelang.Value) rulelang.Value {
	return c.do(func() (rulelang.Value, error) { return c.build.Op(name, nil, args...) })
}

func (c *contraction) part(vector, low, high rulelang.Value) rulelang.Value {
	return c.do(func() (rulelang.Value, error) { return c.build.Slice(vector, low, high) })
}

func (c *contraction) concat(vectors ...rulelang.Value) rulelang.Value {
	return c.op("ConcatV2", rulelang.List(vectors), rulelang.Int(0))
}

// sizes returns a vector of the sizes of these labels.
func (c *contraction) sizes(l labelled, labels string) rulelang.Value {
	return c.op("Gather", c.op("Shape", l.tensor), l.axes(labels))
}

// foldEllipsis reshapes each operand's ellipsis into one axis, after
// broadcasting them together. It returns their shape, or nil if there is none.
func (c *contraction) foldEllipsis(operands []labelled) rulelang.Value {
	var (
		middle        rulelang.Value
		before, after [2]rulelang.Value
		count         int
	)
	for i, o := range operands {
		at := strings.Index(o.labels, ellipsis)
		if at < 0 {
			continue
		}
		shape := c.op("Shape", o.tensor)
		var end rulelang.Value
		before[i], after[i] = c.part(shape, rulelang.Int(0), rulelang.Int(at)), rulelang.List{}
		if trailing := len(o.labels) - at - 1; trailing > 0 {
			end = rulelang.Int(-trailing)
			after[i] = c.part(shape, end, nil)
		}
		if own := c.part(shape, rulelang.Int(at), end); middle == nil {
			middle = own
		} else {
			middle = c.op("BroadcastArgs", middle, own)
		}
		count++
	}
	for i, o := range operands {
		if before[i] == nil {
			continue
		}
		t := o.tensor
		if count == 2 { // Line the ranks up where the ellipsis is, then broadcast.
			missing := c.op("Sub", c.op("Add", c.op("Size", middle), rulelang.Int(len(o.labels)-1)), c.op("Rank", t))
			rest := c.part(c.op("Shape", t), rulelang.Int(strings.Index(o.labels, ellipsis)), nil)
			t = c.op("Reshape", t, c.concat(before[i], c.op("Fill", rulelang.List{missing}, rulelang.Int(1)), rest))
			t = c.op("BroadcastTo", t, c.concat(before[i], middle, after[i]))
		}
		operands[i].tensor = c.op("Reshape", t, c.concat(before[i], rulelang.List{c.op("Prod", middle, rulelang.Int(0))}, after[i]))
	}
	return middle
}

// diagonals takes the diagonal for each label that an operand repeats.
func (c *contraction) diagonals(l labelled) labelled {
	for first, label := range l.labels {
		second := strings.LastIndex(l.labels, string(label))
		if second == first {
			continue
		}
		order, labels := rulelang.List{}, ""
		for axis, other := range l.labels {
			if axis != first && axis != second {
				order, labels = append(order, rulelang.Int(axis)), labels+string(other)
			}
		}
		pairLast := c.op("Transpose", l.tensor, append(order, rulelang.Int(first), rulelang.Int(second)))
		return c.diagonals(labelled{c.op("MatrixDiagPart", pairLast), labels + string(label)})
	}
	return l
}

// inflate spreads an axis over a diagonal for each time that the result repeats its label.
func (c *contraction) inflate(l labelled, result string) labelled {
	for _, r := range result {
		if label := string(r); strings.Count(l.labels, label) < strings.Count(result, label) {
			l = c.arrange(l, strings.Replace(l.labels, label, "", 1)+label)
			l = labelled{c.op("MatrixDiag", l.tensor), l.labels + label}
		}
	}
	return l
}

// sumOut sums over the labels that are not needed any more.
func (c *contraction) sumOut(l labelled, needed string) labelled {
	if gone := among(l.labels, needed, false); gone != "" {
		return labelled{c.op("Sum", l.tensor, l.axes(gone)), among(l.labels, needed, true)}
	}
	return l
}

func (c *contraction) arrange(l labelled, labels string) labelled {
	if labels == l.labels {
		return l
	}
	return labelled{c.op("Transpose", l.tensor, l.axes(labels)), labels}
}

func (c *contraction) contract(a, b labelled, result string) labelled {
	shared := among(a.labels, b.labels, true)
	batch, summed := among(shared, result, true), among(shared, result, false)
	rows, columns := among(a.labels, shared, false), among(b.labels, shared, false)
	matrices := func(l labelled, groups ...string) rulelang.Value {
		shape := rulelang.List{}
		for _, group := range groups {
			if group == "" {
				shape = append(shape, rulelang.Int(1))
			} else {
				shape = append(shape, c.op("Prod", c.sizes(l, group), rulelang.Int(0)))
			}
		}
		return c.op("Reshape", c.arrange(l, strings.Join(groups, "")).tensor, shape)
	}
	product := c.op("BatchMatMul", matrices(a, batch, rows, summed), matrices(b, batch, summed, columns))
	return labelled{c.op("Reshape", product, c.concat(c.sizes(a, batch+rows), c.sizes(b, columns))), batch + rows + columns}
}
