package host

import (
	"bytes"
	"cmp"
	"errors"
	"log/slog"
	"math"
	"strconv"
	"strings"
	"sync"

	"perch/core/host/copymode"
	"perch/core/host/layout"
	"perch/core/sys/text"
	"perch/core/term/frame"
	"perch/core/term/grid"
)

// maxViewLines is the most lines of a command's output that can be scrolled through.
const maxViewLines = 100000

// shortOutput is as many bytes of it as can be laid out with nobody noticing.
const shortOutput = 256 << 10

var errPaneClosed = errors.New("the pane has closed")

// copyMode is a pane's copy mode, over its own text or over what a command printed.
type copyMode struct {
	*copymode.Mode
	// name is copy-mode or view-mode.
	name string
	// count is for the next command, as typed before it.
	count int
	// source is the grid that it is a snapshot of.
	source *grid.Grid
	// busy is held by the command that is changing it without the host's lock.
	busy sync.Mutex
}

func copyCommands() map[string]handler {
	return map[string]handler{"copy-mode": {"deHMqust", ofPane, enterCopyMode}}
}

func (p *pane) copyOptions(o copymode.Options) copymode.Options {
	o.Vi = p.options.Text("mode-keys") == "vi"
	o.WrapSearch = p.options.On("wrap-search")
	o.WordSeparators = p.window.session.options.Text("word-separators")
	return o
}

func enterCopyMode(c *cmdContext) (err error) {
	p := c.pane
	source := c.pane
	if c.Has('q') {
		p.leaveCopyMode()
		return nil
	}
	if c.Has('s') {
		source, err = c.find(c.Get('s'), ofPane)
		if err != nil {
			return err
		}
	}
	if p.copyMode == nil {
		c.rewrap(source.grid, math.MaxInt)
	}
	if p.closed {
		return errPaneClosed
	}
	if p.copyMode == nil {
		options := p.copyOptions(copymode.Options{ExitAtBottom: c.Has('e'), HidePosition: c.Has('H')})
		p.copyMode = &copyMode{Mode: copymode.New(source.grid, options), name: "copy-mode", source: source.grid}
		if source != p {
			p.followResize()
		}
	}
	switch {
	case c.Has('M'):
		return c.sendToCopyMode([]string{"begin-selection"}, 1)
	case c.Has('u'):
		return c.sendToCopyMode([]string{"page-up"}, 1)
	case c.Has('d'):
		return c.sendToCopyMode([]string{"page-down"}, 1)
	}
	return nil
}

// view covers a pane with a command's output. It may let go of the lock.
func (p *pane) view(output []byte) {
	g := grid.New(p.size[0], p.size[1])
	g.SetHistoryLimit(maxViewLines)
	write := func() {
		for line := range bytes.SplitSeq(bytes.TrimSuffix(output, []byte("\n")), []byte("\n")) {
			_, _ = g.Write([]byte(text.Inert(string(line)) + "\r\n"))
		}
	}
	if len(output) > shortOutput {
		p.host.unlocked(write)
	} else {
		write()
	}
	if p.closed {
		return
	}
	p.copyMode = &copyMode{Mode: copymode.New(g, p.copyOptions(copymode.Options{})), name: "view-mode", source: g}
	_, _ = p.copyMode.Do(1, "history-top")
	p.followResize()
}

func (p *pane) leaveCopyMode() {
	p.searched = p.copyVariable("pane_search_string")
	p.copyMode = nil
}

// sendToCopyMode runs a command of copy mode, or with none sets the count for the next.
func (c *cmdContext) sendToCopyMode(words []string, times int) error {
	p := c.pane
	mode := c.pane.copyMode
	if mode == nil {
		return errors.New("not in a mode")
	}
	if len(words) == 0 {
		mode.count = times
		return nil
	}
	if m := c.mouse; m != nil && !strings.Contains(m.event.String(), "Wheel") && m.pane == p {
		c.pointIn(p, words[0])
	}
	var fresh *grid.Grid
	if words[0] == "refresh-from-pane" {
		c.rewrap(mode.source, math.MaxInt)
		fresh = mode.source.Snapshot()
	}
	if p.copyMode != mode {
		return errors.New("not in a mode")
	}
	options := p.copyOptions(mode.Options)
	times = max(times, mode.count)
	mode.count = 0
	var result copymode.Result
	var err error
	p.changeCopyMode(func(m *copymode.Mode) {
		m.Options = options
		m.Pane = fresh
		result, err = m.Do(times, words...)
	})
	if p.closed {
		return errPaneClosed
	}
	if result.Exit && p.copyMode == mode {
		p.leaveCopyMode()
	}
	if result.Text != "" {
		c.storeCopied(result)
	}
	return err
}

// pointIn starts a selection where the mouse is, and has it follow a drag.
func (c *cmdContext) pointIn(p *pane, command string) {
	mode := p.copyMode
	corner := p.rect().At
	if command != "begin-selection" && !strings.HasPrefix(command, "select-") {
		return
	}
	mode.Point(c.mouse.at[layout.Across]-corner[layout.Across], c.mouse.at[layout.Down]-corner[layout.Down])
	if command == "begin-selection" {
		c.client.drag = func(m *mouse) {
			mode.Drag(m.at[layout.Across]-corner[layout.Across], m.at[layout.Down]-corner[layout.Down])
		}
	}
}

// storeCopied puts copied text where its command said.
func (c *cmdContext) storeCopied(r copymode.Result) {
	switch newest := c.buffer(""); {
	case r.NoBuffer:
	case r.Append && newest != nil:
		r.Text = newest.data + r.Text
		newest.data = r.Text
	default:
		c.storeBuffer("", r.Text)
		if r.Prefix != "" {
			c.buffers[0].name = r.Prefix + strconv.Itoa(c.ids.buffer-1)
		}
	}
	if cl, err := c.findClient(""); err == nil && !r.NoClipboard {
		cl.toClipboard(r.Text)
	}
	if line := cmp.Or(c.expand(r.Command, c.pane), c.options.Text("copy-command")); r.Pipe && line != "" {
		cmd := c.shell(line, c.pane)
		cmd.Stdin = strings.NewReader(r.Text)
		go func(h *host) {
			if err := cmd.Run(); err != nil {
				slog.Warn("the program that copied text is piped to failed", "err", err)
				h.locked("a copy", func() { h.addMessage(line + ": " + err.Error()) })
			}
		}(c.host)
	}
}

func (p *pane) copyVariable(name string) (value string) {
	if p.copyMode != nil && name == "pane_mode" {
		return p.copyMode.name
	}
	if p.copyMode != nil {
		value, _ = p.copyMode.Variable(name)
	}
	if name == "pane_search_string" {
		return cmp.Or(value, p.searched)
	}
	return value
}

func (c *client) drawCopyMode(p *pane, area frame.Rect) {
	style := func(part string) string { return c.host.styleOf(c, p, "copy-mode-"+part+"-style") }
	cursor := p.copyMode.Draw(c.frame, area, copymode.Styles{
		Selection: style("selection"), Position: style("position"), Match: style("match"), CurrentMatch: style("current-match"), Mark: style("mark"),
	})
	if p == c.pane() {
		c.frame.Cursor = cursor
	}
}
