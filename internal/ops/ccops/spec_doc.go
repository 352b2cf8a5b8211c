package ccops

import (
	"slices"
	"strings"
)

// addDoc splits the text of Doc into a summary line, a description, and a
// "name: text" paragraph for each member.
func (b *builder) addDoc() error {
	lines := strings.Split(b.doc.text, "\n")
	for i := range lines {
		lines[i] = strings.TrimRight(lines[i], spaces)
	}
	if lines = trimBlank(lines); len(lines) == 0 {
		return nil
	}
	b.def.Summary = lines[0]
	description, lines := untilLabel(lines[1:])
	b.def.Description = strings.Join(trimBlank(description), "\n")

	members := map[string]*string{}
	for _, attr := range b.def.Attr {
		members[attr.Name] = &attr.Description
	}
	for _, arg := range slices.Concat(b.def.OutputArg, b.def.InputArg) {
		members[arg.Name] = &arg.Description
	}
	for len(lines) > 0 {
		first := cursor{lines[0]}
		name := first.label()
		if members[name] == nil {
			return rejected(b.doc.place, "Doc describes %.60q, which is no input, output or attr", name)
		}
		description, lines = untilLabel(lines[1:])
		*members[name] = strings.TrimRight(strings.Join(append([]string{first.rest}, dedent(description)...), "\n"), "\n")
	}
	return nil
}

func untilLabel(lines []string) (before, rest []string) {
	n := slices.IndexFunc(lines, func(line string) bool { return (&cursor{line}).label() != "" })
	if n < 0 {
		return lines, nil
	}
	return lines[:n], lines[n:]
}

func trimBlank(lines []string) []string {
	for len(lines) > 0 && lines[0] == "" {
		lines = lines[1:]
	}
	for len(lines) > 0 && lines[len(lines)-1] == "" {
		lines = lines[:len(lines)-1]
	}
	return lines
}

// dedent removes the spaces that all lines start with.
func dedent(lines []string) []string {
	least := -1
	for _, line := range lines {
		if indent := len(line) - len(strings.TrimLeft(line, " ")); line != "" && (least < 0 || indent < least) {
			least = indent
		}
	}
	for i, line := range lines {
		if line != "" {
			lines[i] = line[least:]
		}
	}
	return lines
}
