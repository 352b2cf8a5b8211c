package ccops

import (
	"fmt"

	"github.com/opcompat/opcompat/internal/wire/tfpb"
)

// classUsers names, for each type class, an op of TensorFlow's that has been
// declared with it in every release, and the attr. So the releases that are
// built in also tell what the classes held.
var classUsers = map[string][2]string{
	"numbertype":      {"ApplyGradientDescent", "T"},
	"numerictype":     {"ApplyGradientDescent", "T"},
	"realnumbertype":  {"TopKV2", "T"},
	"realnumerictype": {"TopKV2", "T"},
	"quantizedtype":   {"QuantizedRelu", "Tinput"},
}

// typeClass returns nil if the name is that of no class.
func (r *reader) typeClass(name string) (types []tfpb.DataType, err error) {
	user, ok := classUsers[name]
	if !ok {
		return nil, nil
	}
	release, err := r.TensorFlow()
	if err != nil {
		return nil, err
	}
	op := release.Op(user[0])
	if op == nil || op.Attr(user[1]) == nil {
		return nil, fmt.Errorf("%s has no %s", release, name)
	}
	for _, t := range op.Attr(user[1]).Allowed.DataTypes() {
		types = append(types, tfpb.DataType(t))
	}
	return types, nil
}
