package host

import (
	"cmp"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"

	"perch/core/host/format"
	"perch/core/host/layout"
	"perch/core/host/script"
)

func chooserCommands() map[string]handler {
	return map[string]handler{
		"choose-tree":   {"NswZFft", ofPane, withClient(0, chooseTree)},
		"find-window":   {"CiNTZt", ofPane, withClient(0, findWindow)},
		"choose-buffer": {"NZFft", ofPane, withClient(0, chooseBuffer)},
		"choose-client": {"NZFft", ofPane, withClient(0, chooseClient)},
		"display-panes": {"bdt", ofNothing, withClient('t', displayPanes)},
		"clock-mode":    {"t", ofPane, withClient(0, clockMode)},
	}
}

// chooser is a list that covers the window, from which one item is picked.
type chooser struct {
	labels, targets []string
	at              int
	template        []script.Line
}

func (l *chooser) addItem(c *cmdContext, s format.Scope, usual, target string) {
	if c.passesFilter(s) {
		l.labels = append(l.labels, s.Expand(cmp.Or(c.Get('F'), usual)))
		l.targets = append(l.targets, target)
	}
}

func (l *chooser) open(c *cmdContext, cl *client, template string) (err error) {
	if len(l.labels) == 0 {
		return errors.New("nothing to choose from")
	}
	l.template, err = c.parse(template)
	if err == nil {
		l.at = min(l.at, len(l.labels)-1)
		cl.overlay = l
	}
	return err
}

func chooseTree(c *cmdContext, cl *client) error {
	var l chooser
	for _, s := range c.sessions {
		if s == c.session {
			l.at = len(l.labels)
		}
		l.addItem(c, c.scope(cl, s.current().active()), "#S: #{session_windows} windows#{?session_attached, (attached),}", "$"+strconv.Itoa(s.id))
		for _, w := range filter(s.windows, func(*window) bool { return !c.Has('s') }) {
			if w == c.window {
				l.at = len(l.labels)
			}
			l.addItem(c, c.scope(cl, w.active()), `  #I: #W#F "#T"#{?window_waiting, (waiting),}`, "@"+strconv.Itoa(w.id))
		}
	}
	return l.open(c, cl, cmp.Or(c.Arg(0), "switch-client -Z -t %%"))
}

func findWindow(c *cmdContext, cl *client) error {
	var l chooser
	for _, p := range c.panes() {
		var searched string
		for flag, text := range map[byte]string{'C': p.grid.Text(), 'N': p.window.name, 'T': p.grid.Title()} {
			if c.Has(flag) || !c.Has('C') && !c.Has('N') && !c.Has('T') {
				searched += text + "\n"
			}
		}
		wanted := c.Arg(0)
		if c.Has('i') {
			searched = strings.ToLower(searched)
			wanted = strings.ToLower(wanted)
		}
		if format.Match("*"+wanted+"*", searched) {
			l.addItem(c, c.scope(cl, p), `#S:#I.#P #W "#T"`, p.name())
		}
	}
	return l.open(c, cl, "switch-client -Z -t %%")
}

func chooseBuffer(c *cmdContext, cl *client) error {
	var l chooser
	for _, b := range c.buffers {
		l.addItem(c, b.scope(), bufferLine, b.name)
	}
	return l.open(c, cl, cmp.Or(c.Arg(0), "paste-buffer -p -b %%"))
}

func chooseClient(c *cmdContext, cl *client) error {
	var l chooser
	for _, other := range c.clients {
		l.addItem(c, c.scope(other, other.pane()), clientLine, other.name)
	}
	return l.open(c, cl, cmp.Or(c.Arg(0), "detach-client -t %%"))
}

func (l *chooser) press(c *client, key, _ string) {
	if digit, err := strconv.Atoi(key); err == nil && digit < len(l.labels) {
		l.at = digit
		key = "Enter"
	}
	page := c.area().Size[layout.Down]
	moves := map[string]int{
		"Up": -1, "k": -1, "C-p": -1, "Down": 1, "j": 1, "C-n": 1, "PPage": -page, "NPage": page,
		"Home": -len(l.labels), "g": -len(l.labels), "End": len(l.labels), "G": len(l.labels),
	}
	l.at = min(max(l.at+moves[key], 0), len(l.labels)-1)
	switch key {
	case "q", "Escape", "C-c", "C-g":
		c.overlay = nil
	case "Enter":
		c.overlay = nil
		c.runFilled(l.template, l.targets[l.at:l.at+1])
	}
}

func (l *chooser) draw(c *client) {
	area := c.area()
	top := max(l.at+1-area.Size[layout.Down], 0)
	for row := range area.Size[layout.Down] {
		var label, style string
		if i := top + row; i < len(l.labels) {
			label = fmt.Sprintf("%-5s%s", "("+strconv.Itoa(i)+")", l.labels[i])
		}
		if top+row == l.at {
			style = c.host.styleOf(c, c.pane(), "mode-style")
		}
		c.drawText(layout.Pair{0, area.At[layout.Down] + row}, fill(plain(label, style), area.Size[layout.Across], style))
	}
}

// numbers labels each pane with its index, which picks it.
type numbers struct{ template []script.Line }

func displayPanes(c *cmdContext, cl *client) error {
	template, err := c.parse(cmp.Or(c.Arg(0), "select-pane -t %%"))
	if err != nil {
		return err
	}
	delay, err := c.delay(cl, "display-panes-time")
	if err != nil {
		return err
	}
	shown := &numbers{template}
	cl.overlay = shown
	if delay > 0 {
		c.after(delay, func() {
			if cl.overlay == shown {
				cl.overlay = nil
				cl.wake()
			}
		})
	}
	return nil
}

func (n *numbers) press(c *client, key, _ string) {
	p := first(c.pane().window.panes, func(p *pane) bool { return strconv.Itoa(p.index()) == key })
	c.overlay = nil
	c.passOn = p == nil
	if p != nil {
		c.runFilled(n.template, []string{p.name()})
	}
}

func (*numbers) draw(c *client) {
	for _, p := range c.pane().window.shown() {
		style := "\x1b[1;97;44m"
		if p == c.pane() {
			style = "\x1b[1;97;41m"
		}
		c.drawBadge(p, strconv.Itoa(p.index()), style)
	}
}

type clock struct{}

func (clock) press(c *client, _, _ string) { c.overlay = nil }

func (clock) draw(c *client) { c.drawBadge(c.pane(), time.Now().Format("15:04"), "\x1b[1;97;44m") }

// drawBadge puts a few characters in the middle of a pane.
func (c *client) drawBadge(p *pane, label, style string) {
	r := c.placeOf(p)
	width := len(label) + 4
	for i, line := range []string{"", "  " + label, ""} {
		c.drawText(layout.Pair{r.At[0] + max(r.Size[0]-width, 0)/2, r.At[1] + r.Size[1]/2 + i - 1}, fill(style+line, width, style))
	}
}

func clockMode(_ *cmdContext, cl *client) error {
	cl.overlay = clock{}
	return nil
}
