package report

// Style says how text reports look.
type Style struct {
	Colour bool
}

// colour is an ANSI graphic rendition.
type colour string

const (
	bold   colour = "1"
	faint  colour = "2"
	red    colour = "31"
	green  colour = "32"
	yellow colour = "33"
)

func (s Style) paint(c colour, text string) string {
	if !s.Colour {
		return text
	}
	return "\x1b[" + string(c) + "m" + text + "\x1b[0m"
}
