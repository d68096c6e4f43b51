package host

import (
	"errors"
	"log/slog"
	"os"
	"os/exec"
	"strconv"
	"time"

	"perch/core/host/layout"
	"perch/core/host/options"
	"perch/core/host/wire"
	"perch/core/sys/text"
	"perch/core/term/grid"
	"perch/core/term/keys"
)

const (
	// maxDrawingTime is how long a program's unfinished drawing is kept from the clients.
	maxDrawingTime = 200 * time.Millisecond
	// lastOutputWait is how long the output of a program that has ended is waited for, when a child keeps the pty open.
	lastOutputWait = 100 * time.Millisecond
	// renameDelay gathers output before a window is named after its program again.
	renameDelay = 500 * time.Millisecond
)

// pane is a program on a pty, and its screen.
type pane struct {
	host    *host
	id      int
	window  *window
	options *options.Set
	grid    *grid.Grid
	size    layout.Pair
	// copyMode covers the screen, unless it is nil.
	copyMode *copyMode
	// behind is set while a resize has left work on the scrollback to begin, and catchingUp while a goroutine is at it.
	behind, catchingUp bool
	// searched is what copy mode last looked for.
	searched string

	pty               *os.File
	tty, program, dir string
	pid               int
	// unread is input that the program has yet to take, while writing is set.
	unread  []byte
	writing bool
	// overflowed is set once input has been dropped, until the program has caught up.
	overflowed bool
	// drawingUntil is set while the program says that it is in the middle of drawing.
	drawingUntil time.Time
	// ended is how the program did, in a pane that remains.
	ended                               *os.ProcessState
	inputOff, focused, renaming, closed bool
}

func (h *host) newPane(size layout.Pair, history int) *pane {
	p := &pane{host: h, id: h.ids.pane, options: h.options.Child(), grid: grid.New(size[0], size[1]), size: size}
	h.ids.pane++
	p.grid.SetHistoryLimit(history)
	p.grid.SetColors(h.colors)
	return p
}

func (p *pane) name() string { return "%" + strconv.Itoa(p.id) }

// serve follows the program to its end.
func (p *pane) serve(cmd *exec.Cmd) {
	drained := make(chan struct{})
	go func() {
		defer close(drained)
		p.drain()
	}()
	_ = cmd.Wait()
	_ = p.pty.SetReadDeadline(time.Now().Add(lastOutputWait))
	select {
	case <-drained:
	case <-time.After(time.Second):
	}
	p.host.locked("a pane", func() {
		p.ended = cmd.ProcessState
		if !p.closed && !p.ended.Success() {
			slog.Info("the program of a hosted pane failed", "pane", p.name(), "pid", p.pid, "outcome", p.ended.String())
		}
		if remain := p.options.Text("remain-on-exit"); remain == "on" || remain == "failed" && !p.ended.Success() {
			p.feed([]byte("\r\n\x1b[m\x1b[?25lPane is dead (" + p.ended.String() + ")"))
		} else if !p.closed {
			p.host.killPane(p)
		}
		p.host.applyChanges()
	})
}

func (p *pane) drain() {
	output := make([]byte, 32<<10)
	for {
		n, err := p.pty.Read(output)
		if err != nil {
			if !errors.Is(err, os.ErrDeadlineExceeded) { // which serve sets
				logUnlessHungUp("the host cannot read from a pane", err, "pane", p.name())
			}
			return
		}
		p.host.locked("a pane", func() { p.closeOnPanic(func() { p.feed(output[:n]) }) })
	}
}

// closeOnPanic runs work on a pane's screen. A panic there closes the pane, once its caller has finished.
func (p *pane) closeOnPanic(work func()) {
	if p.host.catchPanic("a pane", work) == nil {
		return
	}
	go p.host.locked("a pane", func() {
		if !p.closed {
			p.host.killPane(p)
			p.host.applyChanges()
		}
	})
}

func (p *pane) feed(output []byte) {
	if p.closed {
		return
	}
	h := p.host
	title := p.grid.Title()
	history := p.grid.History()
	_, _ = p.grid.Write(output)
	if p.grid.History() < history {
		h.freeMemorySoon()
	}
	effects := p.grid.TakeEffects()
	_ = p.write(effects.Answers)
	if !p.grid.Modes().Synchronized {
		p.drawingUntil = time.Time{}
	} else if p.drawingUntil.IsZero() {
		p.drawingUntil = time.Now().Add(maxDrawingTime)
		h.after(maxDrawingTime, p.wakeViewers)
	}
	if w := p.window; effects.Bell && w.options.On("monitor-bell") {
		p.ringBell()
	}
	for _, c := range h.clients {
		if effects.Copied != "" && c.pane() == p {
			c.toClipboard(effects.Copied)
		}
	}
	if title != p.grid.Title() {
		h.refreshStatus()
	}
	if !p.renaming && p.window.options.On("automatic-rename") {
		p.renaming = true
		h.after(renameDelay, p.autoRename)
	}
	p.wakeViewers()
}

func (p *pane) ringBell() {
	w := p.window
	viewers := p.host.viewers(w.session)
	for _, c := range viewers {
		c.sendEscapes("\a")
	}
	if !w.bell && (len(viewers) == 0 || w != w.session.current()) {
		w.bell = true
		p.host.refreshStatus()
	}
}

func (p *pane) wakeViewers() {
	for _, c := range p.host.clients {
		if c.solo == p || c.solo == nil && c.session.current() == p.window {
			c.wake()
		}
	}
}

func (p *pane) autoRename() {
	w := p.window
	p.renaming = false
	if p.closed || !w.options.On("automatic-rename") {
		return
	}
	if name := text.Line(p.host.scope(nil, w.active()).Expand(w.options.Text("automatic-rename-format"))); name != w.name {
		w.name = name
		p.host.refreshStatus()
	}
}

// close hangs up on the program.
func (p *pane) close() {
	p.closed = true
	p.unread = nil
	// A client's last click, or a command that is waiting, may hold on to the pane for long.
	p.clearHistory()
	// Close waits for a read that is under way, and on a pty that the system cannot poll that may be long.
	go p.pty.Close()
}

func (p *pane) clearHistory() {
	p.copyMode = nil
	if p.grid != nil {
		p.grid.ClearHistory()
	}
}

func (p *pane) resize(size layout.Pair) {
	if size != p.size {
		p.size = size
		p.grid.Resize(size[0], size[1])
		setSize(p.pty, size)
		p.followResize()
	}
}

func (p *pane) focus(focused bool) {
	if focused != p.focused {
		p.focused = focused
		_ = p.send(keys.Focus(focused))
	}
}

func (p *pane) send(e keys.Event) error { return p.input(e.Encode(p.grid.Modes())) }

func (p *pane) paste(pasted string) error { return p.send(keys.Paste(pasted)) }

// input is write for what comes from a person, which select-pane -d turns away.
func (p *pane) input(typed []byte) error {
	if p.ended != nil {
		return errors.New("target pane has exited")
	}
	if p.inputOff {
		return errors.New("target pane has its input turned off")
	}
	return p.write(typed)
}

// write never waits: what the program does not take at once is kept for it, up to a limit.
func (p *pane) write(input []byte) error {
	if len(input) > 0 && !p.writing {
		input = input[writeNow(p.pty, input):]
	}
	if len(input) == 0 {
		return nil
	}
	if len(p.unread)+len(input) > wire.MaxMessage {
		if !p.overflowed {
			slog.Warn("the host dropped input that a pane does not read", "pane", p.name())
		}
		p.overflowed = true
		return errors.New("the program in the pane is not reading its input")
	}
	p.unread = append(p.unread, input...)
	if !p.writing {
		p.writing = true
		go p.host.locked("a pane", func() {
			for len(p.unread) > 0 {
				part := p.unread
				p.unread = nil
				p.host.unlocked(func() {
					_, err := p.pty.Write(part)
					logUnlessHungUp("the host cannot write to a pane", err, "pane", p.name())
				})
			}
			p.writing = false
			p.overflowed = false
		})
	}
	return nil
}

// sendSynchronized types into a pane and those synchronised with it, unless copy mode covers them.
func (p *pane) sendSynchronized(e keys.Event) error {
	if p.copyMode != nil {
		return nil
	}
	if p.options.On("synchronize-panes") {
		for _, other := range p.window.shown() {
			if other != p && other.copyMode == nil && other.options.On("synchronize-panes") {
				_ = other.send(e)
			}
		}
	}
	return p.send(e)
}
