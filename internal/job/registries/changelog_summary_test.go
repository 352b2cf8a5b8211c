package registries

import (
	"testing"

	"github.com/opcompat/opcompat/registry"
)

func TestASummaryIsOneSentence(t *testing.T) {
	for _, c := range [][3]string{
		{"Sums a tensor. Each worker must pass a", "tensor of one shape.", "Sums a tensor."},
		{"Sums a tensor over", "all workers. They wait.\n\nMore.", "Sums a tensor over all workers."},
		{"Reads records from a", "Kafka topic\n\nMore.", "Reads records from a Kafka topic"},
		{"Decodes a file of any of the formats that were known when the library FFmpeg", "Four was made.", "Decodes a file of any of the formats that were known when the library FFmpeg Four was made."},
		{"Blurs an image", "The image is float.", "Blurs an image"},
		{"Blurs.", "x is the image.", "Blurs."},
		{"Reads v1.2 files, e.g. PNG, as in `a. B`. Slow.", "", "Reads v1.2 files, e.g. PNG, as in `a. B`."},
		{"", "only a description", ""},
	} {
		if got := summaryOf(&registry.Op{Summary: c[0], Description: c[1]}); got != c[2] {
			t.Errorf("got %q, want %q", got, c[2])
		}
	}
}
