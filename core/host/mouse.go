package host

import (
	"strings"
	"time"

	"github.com/charmbracelet/x/ansi"

	"perch/core/host/layout"
	"perch/core/term/keys"
)

// clickGap is the longest between the clicks of a double click.
const clickGap = 300 * time.Millisecond

// mouse is an event of the mouse, and what it is about.
type mouse struct {
	event keys.Mouse
	// at counts from the window's corner. Place is how a key's name ends: Pane, Border, Status and so on.
	at    layout.Pair
	place string
	pane  *pane
	// replayed is set for a double click, both of whose clicks the program has had.
	replayed bool
}

// pointer is what a client's mouse is in the middle of.
type pointer struct {
	// pressed is where the button went down. A drag stays with that place.
	pressed  *mouse
	dragging bool
	// drag is set by a command that takes over the rest of a drag.
	drag      func(*mouse)
	clicks    int
	lastClick time.Time
}

func (c *client) locate(e keys.Mouse) *mouse {
	area := c.area()
	m := &mouse{event: e, at: layout.Pair{e.X, e.Y - area.At[layout.Down]}, place: "Border", pane: c.pane()}
	if !area.Holds(layout.Pair{e.X, e.Y}) && c.hasStatus() {
		status := c.statusLine()
		m.place = "StatusDefault"
		switch {
		case e.X < status.left:
			m.place = "StatusLeft"
		case e.X >= status.right:
			m.place = "StatusRight"
		default:
			for _, t := range status.tabs {
				if t.from <= e.X && e.X < t.to {
					m.pane = t.window.active()
					m.place = "Status"
				}
			}
		}
	} else if p := first(c.shown(), func(p *pane) bool { return c.placeOf(p).Holds(layout.Pair{e.X, e.Y}) }); p != nil {
		m.place = "Pane"
		m.pane = p
	}
	return m
}

func (c *client) handleMouse(e keys.Mouse) {
	hovering := e.Action == keys.Move && e.Button == ansi.MouseNone
	if !hovering {
		c.markActive()
	}
	m := c.locate(e)
	if e.Action == keys.Press {
		c.countClick(m)
	} else if !hovering && c.pressed != nil && !c.pressed.pane.closed {
		m.place = c.pressed.place
		m.pane = c.pressed.pane
	}
	switch {
	case c.overlay != nil:
	case c.solo != nil || hovering || !c.options().On("mouse"):
		if m.pane == c.pane() {
			c.forward(m)
		}
	case e.Action == keys.Move:
		c.handleDrag(m)
	case e.Action == keys.Release && c.dragging:
		c.dragging = false
		c.drag = nil
		c.click(strings.Replace(e.String(), "MouseUp", "MouseDragEnd", 1), m)
	default:
		c.click(strings.Replace(e.String(), "MouseDown", []string{"MouseDown", "SecondClick", "TripleClick"}[c.clicks], 1), m)
	}
}

// countClick makes a double click of a second one that no third follows.
func (c *client) countClick(m *mouse) {
	if c.pressed != nil && c.pressed.event == m.event && time.Since(c.lastClick) < clickGap {
		c.clicks = (c.clicks + 1) % 3
	} else {
		c.clicks = 0
	}
	c.lastClick = time.Now()
	c.drag = nil
	c.dragging = false
	c.pressed = m
	if name := m.event.String(); c.clicks == 1 && strings.Contains(name, "MouseDown") {
		c.host.after(clickGap, func() {
			if c.session != nil && c.pressed == m && !c.dragging && !m.pane.closed && c.options().On("mouse") {
				again := *m
				again.replayed = true
				c.click(strings.Replace(name, "MouseDown", "DoubleClick", 1), &again)
			}
		})
	}
}

// handleDrag gives the bindings the start of a drag, at the place where the button went down.
func (c *client) handleDrag(m *mouse) {
	if c.drag == nil {
		start := *m
		if !c.dragging && c.pressed != nil {
			start.at = c.pressed.at
		}
		c.dragging = true
		c.click(m.event.String(), &start)
	}
	if c.drag != nil {
		c.drag(m)
		c.host.applyChanges()
	}
}

func (c *client) click(name string, m *mouse) {
	if !c.runBinding(name+m.place, m.pane, m) {
		c.forward(m)
	}
}

// forward gives the event to the program, counted from its pane's corner.
func (c *client) forward(m *mouse) {
	if m.place != "Pane" || m.replayed || c.readOnly || m.pane.copyMode != nil && c.solo == nil {
		return
	}
	e := m.event
	r := c.placeOf(m.pane)
	e.X, e.Y = min(max(e.X-r.At[0], 0), r.Size[0]-1), min(max(e.Y-r.At[1], 0), r.Size[1]-1)
	_ = m.pane.send(e)
}
