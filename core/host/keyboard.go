package host

import (
	"cmp"
	"time"

	"perch/core/term/grid"
	"perch/core/term/keys"
)

// echoFrames allows for a program that answers a key in more than one write.
const echoFrames = 3

// keyboard is a client's way through the key tables.
type keyboard struct {
	decoder     keys.Decoder
	escapeTimer *time.Timer
	// table is the one for the next key, or empty for the usual one.
	table string
	// repeatUntil is set while table takes only the keys that repeat.
	repeatUntil time.Time
	// passOn is set by an overlay that has closed and leaves the key to be taken as usual.
	passOn bool
}

func (c *client) input(typed []byte) {
	if c.escapeTimer != nil {
		c.escapeTimer.Stop()
	}
	c.handleEvents(c.decoder.Feed(typed))
	if c.decoder.Pending() {
		var timer *time.Timer
		timer = c.host.after(time.Duration(c.host.options.Int("escape-time"))*time.Millisecond, func() {
			if c.escapeTimer == timer {
				c.handleEvents(c.decoder.Flush())
			}
		})
		c.escapeTimer = timer
	} else {
		c.escapeTimer = nil
	}
}

func (c *client) handleEvents(events []keys.Event) {
	for _, event := range events {
		if !c.attached() {
			return
		}
		switch e := event.(type) {
		case keys.Colors:
			c.host.colors = grid.Colors(e)
			for _, p := range c.host.panes() {
				p.grid.SetColors(c.host.colors)
			}
		case keys.Focus:
			c.blurred = !bool(e)
			c.reportsFocus = c.reportsFocus || c.blurred
			if e {
				c.markActive()
			}
			c.host.applyChanges()
		case keys.Mouse:
			c.handleMouse(e)
		case keys.Paste:
			c.press(e, "", string(e))
		case keys.Key:
			c.press(e, e.String(), e.Text())
		}
	}
}

// markActive records that the person is at this client, which then decides the window's size.
func (c *client) markActive() {
	overtakes := latest(c.host.clients) != c
	c.activity = time.Now()
	c.echoes = echoFrames
	c.pane().window.session.activity = c.activity
	select {
	case c.typed <- struct{}{}:
	default:
	}
	if overtakes {
		c.host.applyChanges()
	}
}

// press takes a key, or with no name a paste, which no binding sees.
func (c *client) press(e keys.Event, name, typed string) {
	c.markActive()
	if c.notice != "" {
		c.notice = ""
		c.wake()
	}
	if c.overlay != nil {
		c.passOn = false
		c.overlay.press(c, name, typed)
		c.host.applyChanges()
		if !c.passOn || !c.attached() {
			return
		}
	}
	if c.solo != nil || name == "" || !c.runBinding(name, c.pane(), nil) {
		c.deliver(e)
	}
}

func (c *client) deliver(e keys.Event) {
	switch p := c.pane(); {
	case c.readOnly:
	case c.solo != nil:
		_ = p.send(e)
	default:
		_ = p.sendSynchronized(e)
	}
}

func (c *client) tableName() string { return cmp.Or(c.table, c.options().Text("key-table")) }

func (c *client) setTable(table string) {
	c.repeatUntil = time.Time{}
	if table != c.table {
		c.table = table
		c.status = nil
		c.wake()
	}
}

// runBinding reports whether the key was the host's. One that is not bound after the prefix is dropped.
func (c *client) runBinding(key string, p *pane, m *mouse) bool {
	set := c.options()
	if repeating := !c.repeatUntil.IsZero(); repeating && (time.Now().After(c.repeatUntil) || !c.host.tables[c.table][key].repeats) {
		c.setTable("")
	}
	if c.table != "prefix" && (key == set.Text("prefix") || key == set.Text("prefix2")) {
		c.setTable("prefix")
		return true
	}
	table := c.table
	c.setTable("")
	b, bound := c.host.lookUp(key, cmp.Or(table, p.modeTable()), set.Text("key-table"))
	if !bound {
		return table != ""
	}
	if wait := time.Duration(set.Int("repeat-time")) * time.Millisecond; b.repeats && wait > 0 && table != "" {
		c.setTable(table)
		c.repeatUntil = time.Now().Add(wait)
	}
	c.runCommands(b, p, m)
	return true
}

func (c *client) runCommands(b binding, p *pane, m *mouse) {
	run := &cmdContext{host: c.host, client: c, mouse: m}
	if m != nil {
		run.here = p
	}
	if commands, _ := c.host.checkAll(b.commands); c.readOnly && (len(commands) != 1 || commands[0].Name != "detach-client") {
		c.showNotice("the client is read-only")
		return
	}
	run.showResult(run.run(b.commands))
}

func (h *host) lookUp(key string, tables ...string) (binding, bool) {
	for _, table := range tables {
		for _, name := range []string{key, "Any"} {
			if b, bound := h.tables[table][name]; bound {
				return b, true
			}
		}
	}
	return binding{}, false
}

// modeTable is empty outside copy mode.
func (p *pane) modeTable() string {
	switch {
	case p.copyMode == nil:
		return ""
	case p.options.Text("mode-keys") == "vi":
		return "copy-mode-vi"
	}
	return "copy-mode"
}
