package host

import (
	"cmp"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"

	"perch/core/sys/text"
)

func sessionCommands() map[string]handler {
	return map[string]handler{
		"new-session":    {"AdDEPceFnsxy", ofNothing, newSession},
		"has-session":    {"t", ofSession, func(*cmdContext) error { return nil }},
		"kill-session":   {"aCt", ofSession, killSession},
		"rename-session": {"t", ofSession, renameSession},
		"start-server":   {"", ofNothing, func(*cmdContext) error { return nil }},
		"kill-server":    {"", ofNothing, killServer},
	}
}

// sessionName has none of the characters that divide a target.
func sessionName(wanted string) (string, error) {
	name := strings.NewReplacer(":", "_", ".", "_").Replace(text.Line(wanted))
	if name == "" {
		return "", errors.New("invalid session name: it is empty")
	}
	return name, nil
}

func newSession(c *cmdContext) (err error) {
	s := &session{name: strconv.Itoa(c.ids.session), options: c.options.Child(), env: environment{}, created: time.Now(), activity: time.Now()}
	if c.Has('s') {
		s.name, err = sessionName(c.expand(c.Get('s'), nil))
		if err != nil {
			return err
		}
	}
	for !c.Has('s') && c.sessionNamed(s.name) != nil {
		c.ids.session++
		s.name = strconv.Itoa(c.ids.session)
	}
	existing := c.sessionNamed(s.name)
	if c.Has('A') && !c.Has('s') {
		existing = c.latestSession()
	}
	if existing != nil && c.Has('A') {
		return c.attachTo(existing, c.Has('D'))
	}
	if existing != nil {
		return fmt.Errorf("duplicate session: %s", s.name)
	}
	if !c.Has('d') {
		if err := c.canAttach(); err != nil {
			return err
		}
	}

	size := c.sizeFor(s)
	if !c.Has('d') {
		size = c.client.areaUnder(s.options).Size
	}
	if c.Has('x') || c.Has('y') {
		wanted := cmp.Or(c.Get('x'), strconv.Itoa(size[0])) + "x" + cmp.Or(c.Get('y'), strconv.Itoa(size[1]))
		if err := put(s.options, "default-size", wanted); err != nil {
			return err
		}
		if c.Has('d') {
			size = c.sizeFor(s)
		}
	}
	if !c.Has('E') {
		s.env.update(s.options, c.request.Env)
	}
	s.env.set(c.Flags['e'])
	s.dir = c.folder(c.current())
	s.id = c.ids.session
	w, err := c.openWindow(s, s.options.Int("base-index"), size, s.dir)
	if err != nil {
		return err
	}
	c.ids.session++
	c.sessions = append(c.sessions, s)
	c.sortSessions()
	c.printTarget(w.active(), "#{session_name}:")
	if c.Has('d') {
		return nil
	}
	return c.attachTo(s, false)
}

func killSession(c *cmdContext) error {
	switch {
	case c.Has('C'):
		for _, w := range c.session.windows {
			w.bell = false
		}
	case c.Has('a'):
		for _, s := range without(c.sessions, c.session) {
			c.killSession(s)
		}
	default:
		c.killSession(c.session)
	}
	return nil
}

func renameSession(c *cmdContext) error {
	name, err := sessionName(c.expand(c.Arg(0), c.pane))
	if err != nil {
		return err
	}
	if other := c.sessionNamed(name); other != nil && other != c.session {
		return fmt.Errorf("duplicate session: %s", name)
	}
	c.session.name = name
	c.sortSessions()
	return nil
}

func killServer(c *cmdContext) error {
	c.killAll()
	return nil
}
