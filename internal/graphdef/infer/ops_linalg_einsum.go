package infer

import "strings"

const ellipsis = "..."

// einsum reads the sizes of the output's labels off the inputs. Only the axes
// under an ellipsis are broadcast.
func einsum(c *context) Shape {
	equation := c.text("equation")
	inputs, output, ok := strings.Cut(equation, "->")
	operands := strings.Split(inputs, ",")
	if !ok || len(operands) != len(c.Inputs) || len(equation) > 4*maxRank || strings.Contains(equation, " ") {
		return Shape{}
	}
	sizes, spare := map[byte]int64{}, Shaped()
	for i, operand := range operands {
		x := c.shape(i)
		head, tail, open := strings.Cut(operand, ellipsis)
		for axis, label := range []byte(head + tail) {
			if axis >= len(head) {
				axis -= len(head + tail)
			}
			if size := x.Dim(axis); size != Unknown {
				sizes[label] = size
			}
		}
		if open {
			spare = broadcast(spare, x.part(len(head), len(x.Dims)-len(tail)))
		}
	}
	labelled := func(labels string) Shape {
		s := OfRank(len(labels))
		for axis := range s.Dims {
			if size, known := sizes[labels[axis]]; known {
				s.Dims[axis] = size
			}
		}
		return s
	}
	if head, tail, open := strings.Cut(output, ellipsis); open {
		return concat(labelled(head), spare, labelled(tail))
	}
	return labelled(output)
}
