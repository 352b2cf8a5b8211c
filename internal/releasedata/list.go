package releasedata

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/opcompat/opcompat/registry"
)

const (
	listHeading = "version\tfrom\tgraph_def_version\tdata_types\n"
	fromDump    = "dump"
	fromSource  = "source"
	notKnown    = "?"
)

// ParseList reads the tab-separated list of releases. Its rows are in the
// order of the table's releases.
func ParseList(text string) ([]registry.Release, error) {
	var releases []registry.Release
	for _, line := range strings.Split(strings.TrimSpace(text), "\n")[1:] {
		cells := strings.Fields(line)
		if len(cells) < 4 || cells[1] != fromDump && cells[1] != fromSource {
			return nil, fmt.Errorf("the list of releases has the bad row %q", line)
		}
		release := registry.Release{Version: cells[0], Approximate: cells[1] == fromSource}
		for i, cell := range cells[2:] {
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
		releases = append(releases, release)
	}
	return releases, nil
}

// FormatList is the inverse of ParseList.
func FormatList(releases []registry.Release) string {
	var b strings.Builder
	b.WriteString(listHeading)
	for _, r := range releases {
		from, types := fromDump, notKnown
		if r.Approximate {
			from = fromSource
		}
		if r.DataTypes != nil {
			types = strings.Trim(fmt.Sprintf("%d", r.DataTypes), "[]")
		}
		fmt.Fprintf(&b, "%s\t%s\t%d\t%s\n", r.Version, from, r.GraphDefVersion, types)
	}
	return b.String()
}
