package tensor

import (
	"strings"
	"testing"

	"google.golang.org/protobuf/encoding/prototext"

	"github.com/opcompat/opcompat/internal/wire/tfpb"
)

func TestFault(t *testing.T) {
	for _, c := range []struct {
		text    string
		content int64
		want    string
	}{
		{"dtype: DT_FLOAT tensor_shape { dim { size: 3 } }", 12, ""},
		{"dtype: DT_FLOAT tensor_shape { dim { size: 3 } } float_val: 1", 0, ""},
		{"dtype: DT_FLOAT tensor_shape { dim { size: 0 } }", 5, ""},
		{"dtype: DT_VARIANT", 5, ""},
		{"dtype: DT_FLOAT tensor_shape { dim { size: 3 } }", 8, "holds 8 bytes"},
		{"dtype: DT_HALF tensor_shape { dim { size: 3 } }", 7, "holds 7 bytes"},
		{"dtype: DT_INT64", 16, "holds 16 bytes"},
		{"dtype: DT_STRING tensor_shape { dim { size: 3 } }", 2, "too few"},
		{"dtype: DT_FLOAT tensor_shape { dim { size: -1 } }", 0, "not fully known"},
		{"", 0, "no dtype"},
	} {
		var tensor tfpb.TensorProto
		if err := prototext.Unmarshal([]byte(c.text), &tensor); err != nil {
			t.Fatal(err)
		}
		if got := Fault(&tensor, c.content); (got == "") != (c.want == "") || !strings.Contains(got, c.want) {
			t.Errorf("%s with %d bytes: got %q, want %q", c.text, c.content, got, c.want)
		}
	}
}
