package host

import (
	"cmp"

	"perch/core/host/format"
	"perch/core/host/script"
)

const (
	sessionLine = "#{session_name}: #{session_windows} windows (created #{t:session_created})#{?session_attached, (attached),}"
	windowLine  = "#{window_index}: #{window_name}#{window_flags} (#{window_panes} panes) [#{window_width}x#{window_height}]"
	paneLine    = "#{pane_index}: [#{pane_width}x#{pane_height}] [history #{history_size}/#{history_limit}] #{pane_id}#{?pane_active, (active),}#{?pane_dead, (dead),}"
	clientLine  = "#{client_name}: #{session_name} [#{client_width}x#{client_height} #{client_termname}] (#{client_flags})"
	bufferLine  = `#{buffer_name}: #{buffer_size} bytes: "#{buffer_sample}"`
)

func listCommands() map[string]handler {
	return map[string]handler{
		"list-sessions": {"Ff", ofNothing, listSessions},
		"list-windows":  {"aFft", ofSession, listWindows},
		"list-panes":    {"asFft", ofWindow, listPanes},
		"list-clients":  {"Fft", ofSession, listClients},
		"list-buffers":  {"Ff", ofNothing, listBuffers},
		"list-commands": {"F", ofNothing, listSupported},
	}
}

// passesFilter reports whether -f lets an item through.
func (c *cmdContext) passesFilter(s format.Scope) bool {
	return !c.Has('f') || format.True(s.Expand(c.Get('f')))
}

func (c *cmdContext) list(s format.Scope, usual string) {
	if c.passesFilter(s) {
		c.println(s.Expand(cmp.Or(c.Get('F'), usual)))
	}
}

func listSessions(c *cmdContext) error {
	for _, s := range c.sessions {
		c.list(c.scope(nil, s.current().active()), sessionLine)
	}
	return nil
}

func listWindows(c *cmdContext) error {
	windows := c.session.windows
	line := windowLine + " [layout #{window_layout}] #{window_id}#{?window_active, (active),}"
	if c.Has('a') {
		windows = c.windows()
		line = "#{session_name}:" + windowLine
	}
	for _, w := range windows {
		c.list(c.scope(nil, w.active()), line)
	}
	return nil
}

func listPanes(c *cmdContext) error {
	for _, p := range c.panes() {
		switch {
		case c.Has('a'):
			c.list(c.scope(nil, p), "#{session_name}:#{window_index}."+paneLine)
		case c.Has('s') && p.window.session == c.session:
			c.list(c.scope(nil, p), "#{window_index}."+paneLine)
		case p.window == c.window:
			c.list(c.scope(nil, p), paneLine)
		}
	}
	return nil
}

func listClients(c *cmdContext) error {
	for _, cl := range c.clients {
		if !c.Has('t') || cl.session == c.session {
			c.list(c.scope(cl, cl.pane()), clientLine)
		}
	}
	return nil
}

func listBuffers(c *cmdContext) error {
	for _, b := range c.buffers {
		c.list(b.scope(), bufferLine)
	}
	return nil
}

func listSupported(c *cmdContext) error {
	specs := script.Specs()
	if len(c.Args) > 0 {
		spec, err := script.Find(c.Arg(0))
		if err != nil {
			return err
		}
		specs = []script.Spec{spec}
	}
	for _, spec := range specs {
		if _, supported := c.handlers[spec.Name]; supported {
			values := map[string]string{"command_list_name": spec.Name, "command_list_alias": spec.Alias, "command_list_usage": spec.Usage}
			c.list(scopeOf(values), "#{command_list_name}#{?command_list_alias, (#{command_list_alias}),} #{command_list_usage}")
		}
	}
	return nil
}
