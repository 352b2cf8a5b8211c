package diagnose_test

import (
	"bytes"
	"compress/gzip"
	"encoding/hex"
	"io"
	"strings"
	"testing"

	"github.com/opcompat/opcompat/internal/job/diagnose"
	"github.com/opcompat/opcompat/internal/testkit/capped"
)

func gzipped(text string) string {
	var file bytes.Buffer
	w := gzip.NewWriter(&file)
	_, _ = io.WriteString(w, text)
	_ = w.Close()
	return file.String()
}

func TestACompressedLogIsReadOrNamed(t *testing.T) {
	bzipped, _ := hex.DecodeString("425a6839314159265359b6dcae930000009180400022019000200030c0064c6a525871e2ee48a70a1216db95d260")
	for file, want := range map[string]string{
		gzipped("an error"):                    "an error",
		gzipped("an ") + gzipped("error"):      "an error",
		gzipped("\xff\xfea\x00n\x00"):          "an",
		string(bzipped):                        "an error",
		"BZh is how this line starts":          "BZh is how",
		gzipped("an error")[:15]:               "cut short",
		gzipped(gzipped("an error")):           "compressed twice",
		"\xfd7zXZ\x00\x00":                     "xz -dc LOG",
		"\x28\xb5\x2f\xfd":                     "zstd -dc LOG",
		"PK\x03\x04":                           "unzip -p LOG",
		`node { name: "a" op: "NoOp" }` + "\n": "not a log",
	} {
		got, err := diagnose.Load("-", strings.NewReader(file))
		if err != nil {
			got = err.Error()
		}
		if !strings.Contains(got, want) {
			t.Errorf("%q: got %q, want %q", file, got, want)
		}
	}
}

func TestALogThatUnpacksPastTheLimitIsRefused(t *testing.T) {
	capped.Run(t, func(t *testing.T) {
		_, err := diagnose.Load("-", strings.NewReader(strings.Repeat(gzipped(strings.Repeat("a", 1<<20)), 10_000)))
		if err == nil || !strings.Contains(err.Error(), "larger than 64 MiB") {
			t.Errorf("got %v", err)
		}
	})
}

func TestOnlySoManyMessagesOfOneFormAreRead(t *testing.T) {
	capped.Run(t, func(t *testing.T) {
		const message = "Op type not registered 'Eig' in binary\n"
		for repeats, want := range map[int]int{9_999: 2, 50_000: 1} {
			log := strings.Repeat(message, repeats) + strings.Replace(message, "Eig", "SelectV2", 1)
			if got := len(diagnose.Read(log, known(), nil).Findings); got != want {
				t.Errorf("%d repeats: got %d findings, want %d", repeats, got, want)
			}
		}
	})
}
