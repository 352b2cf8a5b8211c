package models_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/opcompat/opcompat/internal/job/models"
)

func TestShardsAreEvenAndCoverTheList(t *testing.T) {
	var names, mounted []string
	for i := range 10 {
		names, mounted = append(names, fmt.Sprint("m/", i)), append(mounted, fmt.Sprint("/mnt/m/", 9-i))
	}
	var all []string
	for i := range 4 {
		shard := models.Shard{Index: i, Count: 4}
		part, there := shard.Pick(names), shard.Pick(mounted)
		if slices.Reverse(there); len(part) < 2 || len(part) > 3 || "/mnt/"+strings.Join(part, "/mnt/") != strings.Join(there, "") {
			t.Errorf("shard %s is %v here and %v there", shard, part, there)
		}
		all = append(all, part...)
	}
	if slices.Sort(all); !slices.Equal(all, names) {
		t.Errorf("together they are %v", all)
	}
}
