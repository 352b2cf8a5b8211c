package behaviour_test

import (
	"encoding/json"
	"os"
	"slices"
	"testing"

	"github.com/opcompat/opcompat/internal/base/releasename"
	"github.com/opcompat/opcompat/internal/graphdef/behaviour"
)

// firstSwept is the first line in witnessed.json. The wheels before it have a record of their own.
var firstSwept = releasename.NewLine(1, 3)

// With these witnesses the early results depend on an element's place, or are unset memory.
var earlyWithoutAnAnswer = []string{"tanh-nan", "half-sum", "transposed-convolution-no-channels"}

func TestTheTableKnowsWhereAnEarlyReleaseDiffers(t *testing.T) {
	var record map[string]struct{ Differ map[string]string }
	data, err := os.ReadFile("testdata/early_witnesses.json")
	if err == nil {
		err = json.Unmarshal(data, &record)
	}
	if err != nil || len(record) == 0 {
		t.Fatal("run scripts/sweep in its early mode: ", err)
	}
	for name, early := range record {
		parted := map[string]bool{}
		for _, b := range behaviour.All() {
			parted[b.Witness] = parted[b.Witness] || b.SideOf(releasename.LineOf(name)) != b.SideOf(firstSwept)
		}
		for witness, apart := range parted {
			if _, differs := early.Differ[witness]; differs != apart && !slices.Contains(earlyWithoutAnAnswer, witness) {
				t.Errorf("%s: whether %s differs from %s is %v, and the table says otherwise", witness, name, firstSwept, differs)
			}
		}
	}
}
