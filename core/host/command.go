package host

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"log/slog"
	"maps"
	"slices"
	"strings"

	"perch/core/host/script"
	"perch/core/host/wire"
)

// maxDepth bounds commands that run one another, such as a file that sources itself.
const maxDepth = 50

var errTooDeep = errors.New("too many nested commands")

// handler carries out one command.
type handler struct {
	// flags is those of tmux's that are supported.
	flags string
	// of says how to read -t, which is resolved before run is called.
	of  level
	run func(*cmdContext) error
}

func handlers() map[string]handler {
	all := map[string]handler{}
	for _, some := range []map[string]handler{
		sessionCommands(), clientCommands(), windowCommands(), paneCommands(), layoutCommands(), listCommands(),
		bufferCommands(), optionCommands(), keyCommands(), shellCommands(), promptCommands(), chooserCommands(), screenCommands(), copyCommands(),
	} {
		maps.Copy(all, some)
	}
	return all
}

// cmdContext is one run of commands, from a request, a key or the prompt. Its methods are called with the host's lock held.
type cmdContext struct {
	*host
	// client is the caller, which need not be attached.
	client *client
	// request is empty for a key.
	request wire.Request
	// here is the current pane, where that is not simply the client's.
	here  *pane
	mouse *mouse
	out   bytes.Buffer
	depth int

	// The command being run, and its target.
	script.Command
	pane    *pane
	window  *window
	session *session
}

// check refuses whatever would not be carried out in full.
func (h *host) check(line script.Line) (script.Command, error) {
	spec, err := script.Find(line[0])
	if err != nil {
		return script.Command{}, err
	}
	known, ok := h.handlers[spec.Name]
	if !ok {
		return script.Command{}, fmt.Errorf("%s is not supported by perch's host", spec.Name)
	}
	command, err := spec.Read(line[1:])
	for _, flag := range slices.Sorted(maps.Keys(command.Flags)) {
		if err == nil && strings.IndexByte(known.flags, flag) < 0 {
			err = fmt.Errorf("%s -%c is not supported by perch's host", spec.Name, flag)
		}
	}
	return command, err
}

func (h *host) checkAll(lines []script.Line) ([]script.Command, error) {
	commands := make([]script.Command, len(lines))
	for i, line := range lines {
		var err error
		commands[i], err = h.check(line)
		if err != nil {
			return nil, err
		}
	}
	return commands, nil
}

func (h *host) parse(text string) ([]script.Line, error) {
	return script.Parse(text, func(name string) string { return h.env[name].value })
}

func (c *cmdContext) runText(text string) error {
	lines, err := c.parse(text)
	if err != nil {
		return err
	}
	return c.run(lines)
}

// run stops at the first command that fails. Nothing runs if any is misspelt.
func (c *cmdContext) run(lines []script.Line) error {
	c.depth++
	defer func() { c.depth-- }()
	if c.depth > maxDepth {
		return errTooDeep
	}
	commands, err := c.checkAll(lines)
	if err != nil {
		return err
	}
	for _, command := range commands {
		c.Command = command
		fault := c.catchPanic(c.Name, func() { err = c.dispatch() })
		c.applyChanges()
		if fault != nil || err != nil {
			slog.Debug("a command of the host failed", "command", command.Name, "client", c.client.pid)
			return cmp.Or(fault, err)
		}
	}
	return nil
}

func (c *cmdContext) dispatch() error {
	known := c.handlers[c.Name]
	if known.of != ofNothing {
		if err := c.resolveTarget(known.of); err != nil {
			return err
		}
	}
	return known.run(c)
}

// resolveTarget sets the pane, the window and the session from -t.
func (c *cmdContext) resolveTarget(of level) (err error) {
	c.pane, err = c.find(c.Get('t'), of)
	if err == nil {
		c.session = c.pane.window.session
		c.window = c.pane.window
	}
	return err
}

// source resolves -s, which defaults to the marked pane.
func (c *cmdContext) source(of level) (*pane, error) {
	if !c.Has('s') && c.marked != nil {
		return c.marked, nil
	}
	return c.find(c.Get('s'), of)
}

// follow makes later commands act on a pane that this one went to.
func (c *cmdContext) follow(p *pane) {
	if c.here != nil || !c.client.attached() {
		c.here = p
	}
}

func (c *cmdContext) println(line string) { c.out.WriteString(line + "\n") }

// expand expands a format for a pane, which may be nil.
func (c *cmdContext) expand(text string, p *pane) string {
	viewer, _ := c.findClient("")
	return c.scope(viewer, p).Expand(text)
}

// Check reads a command line as the host would, so that a misuse is known without one.
func Check(args []string) ([]script.Command, error) {
	return (&host{handlers: handlers()}).checkAll(script.FromArgs(args))
}

func (c *cmdContext) unlessQuiet(err error) error {
	if c.Has('q') {
		return nil
	}
	return err
}

// printTarget prints what -P asks for.
func (c *cmdContext) printTarget(p *pane, usual string) {
	if c.Has('P') {
		c.println(c.expand(cmp.Or(c.Get('F'), usual), p))
	}
}
