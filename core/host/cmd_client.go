package host

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"perch/core/host/format"
	"perch/core/host/wire"
)

func clientCommands() map[string]handler {
	return map[string]handler{
		"attach-session":  {"dErcft", ofSession, attachSession},
		"detach-client":   {"ast", ofNothing, detachClient},
		"switch-client":   {"ElnpZctT", ofNothing, withClient('c', switchClient)},
		"refresh-client":  {"St", ofNothing, withClient('t', refreshClient)},
		"suspend-client":  {"t", ofNothing, withClient('t', suspendClient)},
		"display-message": {"lpcdFt", ofNothing, displayMessage},
		"show-messages":   {"t", ofNothing, showMessages},
	}
}

// withClient resolves the flag that names a client.
func withClient(flag byte, run func(*cmdContext, *client) error) func(*cmdContext) error {
	return func(c *cmdContext) error {
		cl, err := c.findClient(c.Get(flag))
		if err != nil {
			return err
		}
		return run(c, cl)
	}
}

// canAttach refuses a terminal that is one of the host's own panes, which would show itself without end.
func (c *cmdContext) canAttach() error {
	if c.client.size == [2]int{} {
		return errors.New("open terminal failed: not a terminal")
	}
	if c.client.inside() != nil {
		return errors.New("this terminal is a pane of the host; use switch-client, or -d for a new session")
	}
	return nil
}

func (c *cmdContext) attachTo(s *session, alone bool) error {
	if err := c.canAttach(); err != nil {
		return err
	}
	for _, other := range without(c.viewers(s), c.client) {
		if alone {
			c.detach(other, other.detachedNote())
		}
	}
	if !c.Has('E') && c.request.Env != nil {
		s.env.update(s.options, c.request.Env)
	}
	c.here = nil
	c.client.moveTo(s)
	return nil
}

func attachSession(c *cmdContext) error {
	var solo bool
	c.client.readOnly = c.Has('r')
	for flag := range strings.FieldsFuncSeq(c.Get('f'), func(r rune) bool { return r == ',' }) {
		switch flag {
		case "solo":
			solo = true
		case "read-only":
			c.client.readOnly = true
		default:
			return fmt.Errorf("attach-session -f %s is not supported by perch's host", flag)
		}
	}
	if solo {
		if c.client.size == [2]int{} || c.client.inside() == c.pane {
			return errors.New("a pane can be shown only in a terminal other than its own")
		}
		c.client.solo = c.pane
		c.addClient(c.client)
		return nil
	}
	if err := c.attachTo(c.session, c.Has('d')); err != nil {
		return err
	}
	if c.Has('c') {
		c.session.dir = c.folder(c.pane)
	}
	c.session.show(c.window)
	c.window.activate(c.pane, true)
	return nil
}

func detachClient(c *cmdContext) error {
	var leaving []*client
	if c.Has('s') {
		p, err := c.find(c.Get('s'), ofSession)
		if err != nil {
			return err
		}
		leaving = c.viewers(p.window.session)
	} else {
		cl, err := c.findClient(c.Get('t'))
		if err != nil {
			return err
		}
		leaving = []*client{cl}
		if c.Has('a') {
			leaving = without(c.clients, cl)
		}
	}
	for _, cl := range leaving {
		c.detach(cl, cl.detachedNote())
	}
	return nil
}

func switchClient(c *cmdContext, cl *client) error {
	if c.Has('T') {
		if c.tables[c.Get('T')] == nil {
			return fmt.Errorf("table %s doesn't exist", c.Get('T'))
		}
		cl.table = c.Get('T')
		return nil
	}
	if err := c.resolveTarget(ofSession); err != nil {
		return err
	}
	switch {
	case cl.solo == c.pane:
		return nil
	case cl.solo != nil:
		return fmt.Errorf("the client %s shows one pane and cannot be switched", cl.name)
	case c.Has('n'):
		cl.moveTo(step(c.sessions, cl.session, 1))
	case c.Has('p'):
		cl.moveTo(step(c.sessions, cl.session, -1))
	case c.Has('l') && !slices.Contains(c.sessions, cl.last):
		return errors.New("can't find last session")
	case c.Has('l'):
		cl.moveTo(cl.last)
	default:
		c.session.show(c.window)
		c.window.activate(c.pane, c.Has('Z'))
		cl.moveTo(c.session)
	}
	c.follow(cl.pane())
	return nil
}

func displayMessage(c *cmdContext) error {
	cl, err := c.findClient(c.Get('c'))
	if err != nil && (c.Has('c') || !c.Has('p')) {
		return err
	}
	p := c.current()
	if c.Has('t') {
		p, err = c.find(c.Get('t'), ofPane)
		if err != nil {
			return err
		}
	} else if c.Has('c') {
		p = cl.pane()
	}
	message := cmp.Or(c.Get('F'), "[#S] #I:#W, current pane #P - (%H:%M %d-%b-%y)")
	if len(c.Args) > 0 {
		message = c.Arg(0)
	}
	if !c.Has('l') {
		message = c.scope(cl, p).Expand(format.Clock(message, time.Now()))
	}
	if c.Has('p') {
		c.println(message)
		return nil
	}
	delay, err := c.delay(cl, "display-time")
	if err == nil {
		cl.showNoticeFor(message, delay)
	}
	return err
}

// delay reads -d, or else an option, in milliseconds.
func (c *cmdContext) delay(cl *client, option string) (time.Duration, error) {
	ms, err := strconv.ParseUint(cmp.Or(c.Get('d'), cl.options().Text(option)), 10, 31)
	if err != nil {
		return 0, fmt.Errorf("the delay must be a number of milliseconds, not %q", c.Get('d'))
	}
	return time.Duration(ms) * time.Millisecond, nil
}

func showMessages(c *cmdContext) error {
	for _, message := range slices.Concat(c.faults, c.messages) {
		c.println(message)
	}
	return nil
}

func refreshClient(_ *cmdContext, cl *client) error {
	cl.repaint()
	return nil
}

func suspendClient(_ *cmdContext, cl *client) error {
	cl.post(wire.KindSuspend, nil)
	return nil
}
