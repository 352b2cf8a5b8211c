package releasedata

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/opcompat/opcompat/registry"
)

const (
	listHeading = "version\tfrom\tkernels\tgraph_def_version\tdata_types\n"
	fromDump    = "dump"
	fromSource  = "source"
	notKnown    = "?"
)

// KernelsKnown names the devices for which a release's kernels are known.
type KernelsKnown string

// The values of the list's column "kernels".
const (
	NoKernels  KernelsKnown = notKnown
	CPUKernels KernelsKnown = "cpu"
	AllKernels KernelsKnown = "cpu,gpu"
)

// Row is one release of the list.
type Row struct {
	registry.Release
	Known KernelsKnown
}

// ParseList reads the tab-separated list of releases. Its rows are in the
// order of the tables' releases.
func ParseList(text string) ([]Row, error) {
	var rows []Row
	for _, line := range strings.Split(strings.TrimSpace(text), "\n")[1:] {
		cells := strings.Fields(line)
		if len(cells) < 5 || cells[1] != fromDump && cells[1] != fromSource ||
			!slices.Contains([]KernelsKnown{NoKernels, CPUKernels, AllKernels}, KernelsKnown(cells[2])) {
			return nil, fmt.Errorf("the list of releases has the bad row %q", line)
		}
		release := registry.Release{Version: cells[0], Approximate: cells[1] == fromSource}
		for i, cell := range cells[3:] {
			switch n, err := strconv.Atoi(cell); {
			case i > 0 && cell == notKnown:
			case err != nil:
				return nil, fmt.Errorf("release %s: %w", release.Version, err)
			case i == 0:
				release.GraphDefVersion = n
			default:
				release.DataTypes = append(release.DataTypes, registry.DataType(n))
			}
		}
		rows = append(rows, Row{release, KernelsKnown(cells[2])})
	}
	return rows, nil
}

// FormatList is the inverse of ParseList.
func FormatList(rows []Row) string {
	var b strings.Builder
	b.WriteString(listHeading)
	for _, r := range rows {
		from, types := fromDump, notKnown
		if r.Approximate {
			from = fromSource
		}
		if r.DataTypes != nil {
			types = strings.Trim(fmt.Sprintf("%d", r.DataTypes), "[]")
		}
		fmt.Fprintf(&b, "%s\t%s\t%s\t%d\t%s\n", r.Version, from, r.Known, r.GraphDefVersion, types)
	}
	return b.String()
}
