package releasename

import (
	"fmt"
	"strings"
)

// Line is a TensorFlow release with all its patches, such as 1.15. Lines are
// ordered as they came out, which GraphDef versions are not. Zero is none.
type Line int

// ParseLine reads the start of a version: "1.15" or "2.4.0-rc1".
func ParseLine(version string) (Line, bool) {
	var major, minor uint8
	if _, err := fmt.Sscanf(strings.TrimPrefix(version, "v"), "%d.%d", &major, &minor); err != nil {
		return 0, false
	}
	return NewLine(int(major), int(minor)), true
}

// NewLine returns the line major.minor.
func NewLine(major, minor int) Line { return Line(major*1000 + minor) }

// LineOf is ParseLine for a version that is known to be one.
func LineOf(version string) Line {
	line, _ := ParseLine(version)
	return line
}

func (l Line) String() string { return fmt.Sprintf("%d.%d", l/1000, l%1000) }

// Lines is some lines, oldest first.
type Lines []Line

func (ls Lines) String() string {
	if len(ls) == 1 {
		return ls[0].String()
	}
	return fmt.Sprintf("%s to %s", ls[0], ls[len(ls)-1])
}
