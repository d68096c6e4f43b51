package host

import (
	"slices"
	"time"

	"perch/core/host/layout"
	"perch/core/term/frame"
	"perch/core/term/grid"
)

// screen is what a client's terminal shows, and the frame being made for it.
type screen struct {
	painter frame.Painter
	frame   *frame.Frame
}

func (c *client) repaint() {
	c.painter.Forget()
	c.wake()
}

func (c *client) shown() []*pane {
	if c.solo != nil {
		return []*pane{c.solo}
	}
	return c.session.current().shown()
}

// placeOf is where a pane lies on the terminal.
func (c *client) placeOf(p *pane) layout.Rect {
	if c.solo != nil {
		return c.area()
	}
	r := p.rect()
	r.At[layout.Down] += c.area().At[layout.Down]
	return r
}

func frameRect(r layout.Rect) frame.Rect {
	return frame.Rect{X: r.At[0], Y: r.At[1], Width: r.Size[0], Height: r.Size[1]}
}

func (c *client) statusLine() *statusLine {
	if c.status == nil {
		c.status = c.makeStatus()
	}
	return c.status
}

// nextFrame returns what brings the terminal up to date. It leaves a drawing that is under way for later.
func (c *client) nextFrame() []byte {
	shown := c.shown()
	if slices.ContainsFunc(shown, func(p *pane) bool { return time.Now().Before(p.drawingUntil) }) {
		return nil
	}
	// Apple's Terminal before macOS 26 has 256 colours, and sets no COLORTERM.
	c.painter.Indexed = c.env["TERM_PROGRAM"].value == "Apple_Terminal" && c.env["COLORTERM"].value == ""
	c.frame = c.painter.Blank(c.size[0], c.size[1])
	for _, p := range shown {
		p.closeOnPanic(func() { c.drawPane(p) })
	}
	if c.solo == nil {
		c.drawBorders()
		c.drawStatus()
	}
	if c.overlay != nil {
		c.frame.Cursor.Visible = false
		c.overlay.draw(c)
	}
	return c.painter.Paint(c.frame)
}

func (c *client) drawPane(p *pane) {
	area := frameRect(c.placeOf(p))
	if p == c.pane() {
		c.frame.Mouse = p.grid.Modes().Mouse
	}
	if p.copyMode != nil && c.solo == nil {
		c.drawCopyMode(p, area)
		return
	}
	c.frame.Blit(area, p.grid, 0)
	if p == c.pane() {
		c.frame.CursorFrom(area, p.grid, 0)
	}
}

func (c *client) drawStatus() {
	set := c.options()
	if set.On("mouse") {
		c.frame.Mouse = max(c.frame.Mouse, grid.Drags)
	}
	if set.On("set-titles") {
		c.frame.Title = c.host.scope(c, c.pane()).Expand(set.Text("set-titles-string"))
	}
	if c.notice != "" {
		c.drawMessage(c.notice)
	} else if c.hasStatus() {
		c.drawText(layout.Pair{0, c.statusRow()}, c.statusLine().text)
	}
	if cursor := &c.frame.Cursor; !c.area().Holds(layout.Pair{cursor.X, cursor.Y}) {
		cursor.Visible = false
	}
}

// drawBorders draws the lines between panes, and around a window that is smaller than the terminal.
func (c *client) drawBorders() {
	p := c.pane()
	area := c.area()
	if len(c.shown()) == 1 && p.rect().Size == area.Size {
		return
	}
	whole := layout.Rect{At: area.At, Size: p.window.layout.Size()}
	lines := map[layout.Pair]bool{}
	for _, each := range c.shown() {
		r := c.placeOf(each)
		for x := r.At[0]; x <= r.End(layout.Across) && r.End(layout.Down) < area.End(layout.Down); x++ {
			lines[layout.Pair{x, r.End(layout.Down)}] = true
		}
		for y := r.At[1]; y < r.End(layout.Down); y++ {
			lines[layout.Pair{r.End(layout.Across), y}] = true
		}
	}
	usual := grid.StyleOf(c.host.styleOf(c, p, "pane-border-style"))
	active := grid.StyleOf(c.host.styleOf(c, p, "pane-active-border-style"))
	for at := range lines {
		x, y := at[0], at[1]
		style := usual
		if whole.Holds(at) && c.marksActive(at) {
			style = active
		}
		joint := frame.Joint(lines[layout.Pair{x, y - 1}], lines[layout.Pair{x, y + 1}], lines[layout.Pair{x - 1, y}], lines[layout.Pair{x + 1, y}])
		c.frame.Fill(frame.Rect{X: x, Y: y, Width: 1, Height: 1}, joint, style)
	}
}

// marksActive reports whether a cell of a border shows which pane is active. Two panes each get half of their one border.
func (c *client) marksActive(at layout.Pair) bool {
	r := c.placeOf(c.pane())
	panes := c.shown()
	around := layout.Rect{At: layout.Pair{r.At[0] - 1, r.At[1] - 1}, Size: layout.Pair{r.Size[0] + 2, r.Size[1] + 2}}
	if len(panes) != 2 {
		return around.Holds(at)
	}
	along := layout.Down
	if panes[0].rect().At[layout.Across] == panes[1].rect().At[layout.Across] {
		along = layout.Across
	}
	return (at[along]-r.At[along] <= r.Size[along]/2) == (c.pane() == panes[0])
}

func (c *client) drawText(at layout.Pair, styled string) {
	c.frame.Text(at[0], at[1], c.size[layout.Across]-at[0], styled)
}

func (c *client) drawMessage(message string) {
	style := c.host.styleOf(c, c.pane(), "message-style")
	c.drawText(layout.Pair{0, c.statusRow()}, fill(plain(message, style), c.size[layout.Across], style))
}

func (c *client) showCursor(at layout.Pair) {
	c.frame.Cursor = frame.Cursor{X: at[0], Y: at[1], Visible: true}
}
