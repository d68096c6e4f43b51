package host

import (
	"strings"
	"time"

	"github.com/charmbracelet/x/ansi"

	"perch/core/host/format"
	"perch/core/host/layout"
)

// statusLine is the status line as it was last made.
type statusLine struct {
	// text is styled, and exactly as wide as the client.
	text string
	// left and right are where those parts end and begin; tabs is where each window lies.
	left, right int
	tabs        []tab
}

type tab struct {
	window   *window
	from, to int
}

// styleOf returns the escapes for a style option.
func (h *host) styleOf(c *client, p *pane, option string) string {
	escapes, _ := format.SGR(h.scope(c, p).Expand(h.optionFor(p, option)), "")
	return strings.ReplaceAll(escapes, "\x1b[m", "")
}

// styledOption expands a format option into styled text.
func (h *host) styledOption(c *client, p *pane, option, style string) string {
	scope := h.scope(c, p)
	scope.Drawn = true
	return format.Draw(scope.Expand(format.Clock(h.optionFor(p, option), time.Now())), style)
}

func (c *client) makeStatus() *statusLine {
	h := c.host
	p := c.pane()
	width := c.size[layout.Across]
	base := h.styleOf(c, p, "status-style")
	side := func(name string) string {
		return ansi.Truncate(h.styledOption(c, p, name, base+h.styleOf(c, p, name+"-style")), c.options().Int(name+"-length"), "")
	}
	left := side("status-left")
	agents := h.styledOption(c, p, "status-agents", base)
	list, tabs := c.windowList(base)
	// The right part gives way to the windows, and they to the agents that wait.
	spare := width - ansi.StringWidth(left+agents+list)
	right := side("status-right")
	right = agents + ansi.TruncateLeft(right, ansi.StringWidth(right)-max(spare-1, 0), "")
	s := &statusLine{left: ansi.StringWidth(left), right: width - ansi.StringWidth(right)}
	room := max(s.right-s.left, 0)

	gap := max(room-ansi.StringWidth(list), 0)
	hidden := 0
	indent := map[string]int{"centre": gap / 2, "right": gap}[c.options().Text("status-justify")]
	for _, t := range tabs {
		if t.window == p.window {
			hidden = max(min(t.to-room, t.from), 0)
		}
	}
	for _, t := range tabs {
		shift := s.left + indent - hidden
		s.tabs = append(s.tabs, tab{t.window, t.from + shift, t.to + shift})
	}
	s.text = fill(left+fill("", indent, base)+fill(ansi.TruncateLeft(list, hidden, ""), room-indent, base)+right, width, base)
	return s
}

func (c *client) windowList(base string) (list string, tabs []tab) {
	h := c.host
	for i, w := range c.session.windows {
		p := w.active()
		kind := "window-status"
		if i > 0 {
			list += h.styledOption(c, p, "window-status-separator", base)
		}
		if w == c.session.current() {
			kind += "-current"
		}
		style := base + h.styleOf(c, p, "window-status-style") + h.styleOf(c, p, kind+"-style")
		if h.waitsIn(w) {
			style += h.styleOf(c, p, "window-status-waiting-style")
		} else if w.bell {
			style += h.styleOf(c, p, "window-status-bell-style")
		}
		from := ansi.StringWidth(list)
		list += h.styledOption(c, p, kind+"-format", style)
		tabs = append(tabs, tab{w, from, ansi.StringWidth(list)})
	}
	return list, tabs
}

// fill cuts or pads styled text to a width.
func fill(styled string, width int, style string) string {
	styled = ansi.Truncate(styled, width, "")
	return styled + "\x1b[m" + style + strings.Repeat(" ", max(width-ansi.StringWidth(styled), 0))
}

// plain is text in one style, which nothing in the text can change.
func plain(text, style string) string { return format.Draw(format.Escape(text), style) }
