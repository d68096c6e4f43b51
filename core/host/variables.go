package host

import (
	"cmp"
	"os"
	"slices"
	"strconv"
	"strings"

	"perch/core/agent"
	"perch/core/host/format"
	"perch/core/host/layout"
	"perch/core/sys/text"
	"perch/core/term/grid"
)

func scopeOf(values map[string]string) format.Scope {
	return format.Scope{Lookup: func(name string) string { return values[name] }}
}

// scope is the variables and options of a client and a pane, either of which may be nil.
func (h *host) scope(c *client, p *pane) format.Scope {
	return format.Scope{Lookup: func(name string) string {
		switch family, _, _ := strings.Cut(name, "_"); {
		case family == "client" && c != nil:
			return c.variable(name)
		case name == family && name != "host" && name != "pid" && name != "version", strings.HasPrefix(name, "@"):
			return h.optionFor(p, name)
		case p == nil, family == "host", family == "agents", name == family, family == "socket":
			return h.variable(name)
		case family == "session":
			return h.sessionVariable(p.window.session, name)
		case family == "window":
			return h.windowVariable(p.window, name)
		}
		return p.variable(name)
	}}
}

func (h *host) optionFor(p *pane, name string) string {
	if p == nil {
		return h.options.Text(name)
	}
	if value := p.options.Text(name); value != h.options.Text(name) {
		return formatFlag(value)
	}
	return formatFlag(p.window.session.options.Text(name))
}

// formatFlag spells a flag as formats do.
func formatFlag(value string) string {
	if value == "on" || value == "off" {
		return format.Bool(value == "on")
	}
	return value
}

func (h *host) variable(name string) string {
	switch name {
	case "host":
		machine, _ := os.Hostname()
		return machine
	case "host_short":
		machine, _, _ := strings.Cut(h.variable("host"), ".")
		return machine
	case "pid":
		return strconv.Itoa(os.Getpid())
	case "version":
		return h.Version
	case "socket_path":
		return h.Address.Socket
	case "agents_waiting_count":
		return strconv.Itoa(len(h.waiting))
	case "agents_waiting":
		var names []string
		for _, a := range h.waiting {
			names = append(names, text.Mask(text.Line(a.Name)))
		}
		return strings.Join(names, ", ")
	}
	return ""
}

func (h *host) sessionVariable(s *session, name string) string {
	switch name {
	case "session_id":
		return "$" + strconv.Itoa(s.id)
	case "session_name":
		return s.name
	case "session_path":
		return s.dir
	case "session_windows":
		return strconv.Itoa(len(s.windows))
	case "session_attached":
		return strconv.Itoa(len(h.viewers(s)))
	case "session_created":
		return strconv.FormatInt(s.created.Unix(), 10)
	case "session_activity":
		return strconv.FormatInt(s.activity.Unix(), 10)
	}
	return ""
}

func (h *host) windowVariable(w *window, name string) string {
	switch name {
	case "window_id":
		return "@" + strconv.Itoa(w.id)
	case "window_index":
		return strconv.Itoa(w.index)
	case "window_name":
		return w.name
	case "window_width":
		return strconv.Itoa(w.layout.Size()[layout.Across])
	case "window_height":
		return strconv.Itoa(w.layout.Size()[layout.Down])
	case "window_panes":
		return strconv.Itoa(len(w.panes))
	case "window_layout":
		return w.layout.String()
	case "window_flags", "window_raw_flags":
		return w.flags(h)
	case "window_waiting":
		return format.Bool(h.waitsIn(w))
	}
	if i := slices.Index([]string{"window_bell_flag", "window_active", "window_last_flag", "window_marked_flag", "window_zoomed_flag"}, name); i >= 0 {
		return format.Bool(strings.Contains(w.flags(h), flagLetters[i:i+1]))
	}
	return ""
}

// waitsIn reports whether an agent in a window waits for the person.
func (h *host) waitsIn(w *window) bool {
	return slices.ContainsFunc(h.waiting, func(a agent.Agent) bool {
		return a.Place.Kind == "host" && slices.ContainsFunc(w.panes, func(p *pane) bool { return strings.HasSuffix(a.Place.Target, ":"+p.name()) })
	})
}

func (c *client) variable(name string) string {
	switch name {
	case "client_name", "client_tty":
		return c.name
	case "client_pid":
		return strconv.Itoa(c.pid)
	case "client_session":
		return c.pane().window.session.name
	case "client_termname":
		return c.env["TERM"].value
	case "client_width":
		return strconv.Itoa(c.size[layout.Across])
	case "client_height":
		return strconv.Itoa(c.size[layout.Down])
	case "client_activity":
		return strconv.FormatInt(c.activity.Unix(), 10)
	case "client_activity_ms":
		return strconv.FormatInt(c.activity.UnixMilli(), 10)
	case "client_key_table":
		return c.tableName()
	case "client_prefix":
		return format.Bool(c.table != "")
	case "client_readonly":
		return format.Bool(c.readOnly)
	case "client_solo":
		return format.Bool(c.solo != nil)
	case "client_focused":
		return format.Bool(c.reportsFocus && !c.blurred)
	case "client_flags":
		return c.host.scope(c, nil).Expand("attached#{?client_focused,#,focused,}#{?client_readonly,#,read-only,}#{?client_solo,#,solo,}")
	}
	return ""
}

func (p *pane) variable(name string) string {
	if n, known := p.number(name); known {
		return strconv.Itoa(n)
	}
	if on, known := p.flag(name); known {
		return format.Bool(on)
	}
	switch name {
	case "pane_id":
		return p.name()
	case "pane_tty":
		return p.tty
	case "pane_title":
		return cmp.Or(p.grid.Title(), p.host.variable("host"))
	case "pane_start_path":
		return p.dir
	case "pane_current_command":
		front, _ := p.host.Table.Get(p.foreground())
		return text.Line(cmp.Or(front.Name, p.program))
	case "pane_current_path":
		dir, _ := p.host.Table.Cwd(p.foreground())
		return cmp.Or(dir, p.dir)
	case "pane_dead_status":
		if p.ended != nil {
			return strconv.Itoa(p.ended.ExitCode())
		}
	}
	return p.copyVariable(name)
}

func (p *pane) foreground() int {
	leader, _ := p.host.Table.Get(p.pid)
	return cmp.Or(leader.Foreground, p.pid)
}

func (p *pane) number(name string) (n int, known bool) {
	column, row := p.grid.Cursor()
	switch r := p.rect(); name {
	case "pane_index":
		n = p.index()
	case "pane_pid":
		n = p.pid
	case "pane_width":
		n = p.size[layout.Across]
	case "pane_height":
		n = p.size[layout.Down]
	case "pane_left":
		n = r.At[layout.Across]
	case "pane_top":
		n = r.At[layout.Down]
	case "pane_right":
		n = r.End(layout.Across) - 1
	case "pane_bottom":
		n = r.End(layout.Down) - 1
	case "cursor_x":
		n = column
	case "cursor_y":
		n = row
	case "history_size":
		n = p.grid.History()
	case "history_limit":
		n = p.window.session.options.Int("history-limit")
	default:
		return 0, false
	}
	return n, true
}

func (p *pane) flag(name string) (on, known bool) {
	switch w, r := p.window, p.rect(); name {
	case "pane_active":
		on = p == w.active()
	case "pane_last":
		on = p == second(w.visited)
	case "pane_dead":
		on = p.ended != nil
	case "pane_in_mode":
		on = p.copyMode != nil
	case "pane_input_off":
		on = p.inputOff
	case "pane_marked":
		on = p.host.marked == p
	case "pane_marked_set":
		on = p.host.marked != nil
	case "pane_synchronized":
		on = p.options.On("synchronize-panes")
	case "pane_at_left":
		on = r.At[layout.Across] == 0
	case "pane_at_top":
		on = r.At[layout.Down] == 0
	case "pane_at_right":
		on = r.End(layout.Across) == w.layout.Size()[layout.Across]
	case "pane_at_bottom":
		on = r.End(layout.Down) == w.layout.Size()[layout.Down]
	case "alternate_on":
		on = p.grid.Modes().Alternate
	case "cursor_flag":
		on = !p.grid.Modes().HideCursor
	case "mouse_any_flag":
		on = p.grid.Modes().Mouse != grid.NoMouse
	default:
		return false, false
	}
	return on, true
}
