package registry

import (
	"bytes"
	"fmt"
	"strconv"
	"strings"

	"github.com/opcompat/opcompat/internal/base/inputerr"
)

// An OpList has no field for its release's GraphDef version or dtypes, so a
// dump gives them in comments, which every other reader skips:
//
//	# opcompat dump 1
//	# version: 2.19.1
//	# graph_def_version: 2129
//	# data_types: 1 2 3
const headerMark = "# opcompat dump 1"

func parseHeader(text []byte) (Release, error) {
	var header Release
	number, marked := 0, false
	for raw := range bytes.Lines(text) {
		number++
		if raw = bytes.TrimSpace(raw); len(raw) > 0 && raw[0] != '#' {
			break
		}
		key, value, _ := strings.Cut(string(raw), ":")
		ok := true
		switch value = strings.TrimSpace(value); {
		case !marked:
			marked = string(raw) == headerMark
		case key == "# version":
			header.Version = value
		case key == "# graph_def_version":
			header.GraphDefVersion, ok = headerNumber(value)
		case key == "# data_types":
			for field := range strings.FieldsSeq(value) {
				n, isNumber := headerNumber(field)
				header.DataTypes, ok = append(header.DataTypes, DataType(n)), ok && isNumber
			}
		}
		if !ok {
			return Release{}, inputerr.At("", number, "the dump's header needs whole numbers here, not %.40q", value).
				Try("Dump the registry again, or delete this comment.")
		}
	}
	return header, nil
}

func headerNumber(text string) (int, bool) {
	n, err := strconv.ParseUint(text, 10, 30)
	return int(n), err == nil
}

func formatHeader(header Release) []byte {
	var out []byte
	if header.Version != "" {
		out = fmt.Appendf(out, "# version: %s\n", strings.Join(strings.Fields(header.Version), " "))
	}
	if header.GraphDefVersion != 0 {
		out = fmt.Appendf(out, "# graph_def_version: %d\n", header.GraphDefVersion)
	}
	if len(header.DataTypes) > 0 {
		out = append(out, "# data_types:"...)
		for _, t := range header.DataTypes {
			out = fmt.Appendf(out, " %d", t)
		}
		out = append(out, '\n')
	}
	if out == nil {
		return nil
	}
	return append([]byte(headerMark+"\n"), out...)
}
