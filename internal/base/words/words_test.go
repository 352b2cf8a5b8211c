package words_test

import (
	"strings"
	"testing"

	"github.com/opcompat/opcompat/internal/base/words"
)

func TestPhrasing(t *testing.T) {
	for _, c := range [][2]string{
		{words.Count(1, "op") + ", " + words.Count(0, "op"), "1 op, 0 ops"},
		{words.Few([]string{"a", "b", "c"}, 2), "a, b and 1 more"},
		{strings.Join(words.Nearest("conv2d", []string{"Conv3D", "Relu", "Conv2D", "Conv2D"}, 5), " "), "Conv2D Conv3D"},
		{words.Shell("dir/ops-1.2.pbtxt"), "dir/ops-1.2.pbtxt"},
		{words.Shell("a$(b)c"), "'a$(b)c'"},
		{words.Shell("it's"), `'it'\''s'`},
		{words.Shell(""), "''"},
		{words.Printable(`café "a\b"`), `café "a\b"`},
		{words.Printable("a\n\x1b[1m\x7f\u202e"), `a\n\x1b[1m\x7f\u202e`},
	} {
		if c[0] != c[1] {
			t.Errorf("got %s, want %s", c[0], c[1])
		}
	}
}
