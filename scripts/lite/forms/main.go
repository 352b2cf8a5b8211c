// Forms prints the forms of the operators in each model, so that the sweep and
// the judge cannot disagree on them. It reads a line of base64 for each model,
// and writes a line with the op, the types and the traits of each operator.
package main

import (
	"bufio"
	"encoding/base64"
	"fmt"
	"log"
	"os"
	"strings"

	"github.com/opcompat/opcompat/internal/lite/form"
	"github.com/opcompat/opcompat/internal/lite/tflite"
)

func main() {
	lines := bufio.NewScanner(os.Stdin)
	lines.Buffer(nil, 1<<28)
	for lines.Scan() {
		m, err := tflite.Read("-", base64.NewDecoder(base64.StdEncoding, strings.NewReader(lines.Text())))
		if err != nil {
			log.Fatal(err)
		}
		var forms []string
		for _, op := range m.Subgraphs[0].Operators {
			forms = append(forms, form.Of(op).Key())
		}
		fmt.Println(strings.Join(forms, " "))
	}
	if err := lines.Err(); err != nil {
		log.Fatal(err)
	}
}
