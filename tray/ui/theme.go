package ui

import (
	"fmt"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"perch/core/agent"
	"perch/core/term/keys"
)

// Attributes, as the parameters of SGR. The colours are the terminal's own sixteen, so that they suit its theme.
const (
	plain  = "0"
	bold   = "1"
	faint  = "2"
	red    = "31"
	green  = "32"
	yellow = "33"
	accent = "36"
)

// look is how the cockpit's own text is styled.
type look struct {
	noColour bool
	// shade lies behind the selected row. It is empty until the terminal has said whether it is dark or light.
	shade string
	light bool
	// behind lies behind all that this look paints.
	behind string
}

func (l *look) adapt(c keys.Colors) {
	var r, g, b int
	if _, err := fmt.Sscanf(c.Background, "rgb:%4x/%4x/%4x", &r, &g, &b); err != nil || l.noColour {
		return
	}
	if l.shade, l.light = ";48;5;236", (r+2*g+b)/4 > 0x8000; l.light {
		l.shade = ";48;5;254"
	}
}

func (l look) shaded() look {
	l.behind = l.shade
	return l
}

func (l look) sequence(attributes ...string) string {
	s := "\x1b[0"
	for _, a := range attributes {
		if a != plain && (!l.noColour || a == bold || a == faint) {
			s += ";" + l.legible(a)
		}
	}
	return s + l.behind + "m"
}

// legible darkens the colours that most light themes leave too pale to read.
func (l look) legible(attribute string) string {
	switch {
	case l.light && attribute == yellow:
		return "38;5;130"
	case l.light && attribute == green:
		return "38;5;28"
	case l.light && attribute == accent:
		return "38;5;25"
	}
	return attribute
}

// paint styles text that is already clean.
func (l look) paint(s string, attributes ...string) string {
	return l.sequence(attributes...) + s + l.sequence()
}

// mark returns a state's sign and colour. The signs differ in shape too.
func mark(s agent.State) (sign, colour string) {
	switch s {
	case agent.Waiting:
		return "◆", yellow
	case agent.Failed:
		return "×", red
	case agent.Done:
		return "✓", green
	case agent.Working:
		return "●", accent
	case agent.Idle:
		return "○", plain
	case agent.Unknown:
		return "?", plain
	default:
		return "·", faint
	}
}

// fit cuts or pads painted text to a width.
func (l look) fit(s string, width int) string {
	s = ansi.Truncate(s, max(width, 0), "…")
	return s + l.paint(strings.Repeat(" ", max(width-ansi.StringWidth(s), 0)))
}

func (m *model) wrap(s string, width int, attributes ...string) []string {
	lines := strings.Split(ansi.Wrap(s, max(width, 1), ""), "\n")
	for i, line := range lines {
		lines[i] = m.look.paint(line, attributes...)
	}
	return lines
}
