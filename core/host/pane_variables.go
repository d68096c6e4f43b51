package host

import (
	"cmp"
	"strconv"

	"perch/core/host/format"
	"perch/core/host/layout"
	"perch/core/sys/text"
	"perch/core/term/grid"
)

func (p *pane) variable(name string) string {
	if n, known := p.number(name); known {
		return strconv.Itoa(n)
	} else if truth, known := p.truth(name); known {
		return format.Bool(truth)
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

func (p *pane) truth(name string) (truth, known bool) {
	switch w, r := p.window, p.rect(); name {
	case "pane_active":
		truth = p == w.active()
	case "pane_last":
		truth = p == second(w.visited)
	case "pane_dead":
		truth = p.ended != nil
	case "pane_in_mode":
		truth = p.copying != nil
	case "pane_input_off":
		truth = p.inputOff
	case "pane_marked":
		truth = p.host.marked == p
	case "pane_marked_set":
		truth = p.host.marked != nil
	case "pane_synchronized":
		truth = p.options.On("synchronize-panes")
	case "pane_at_left":
		truth = r.At[layout.Across] == 0
	case "pane_at_top":
		truth = r.At[layout.Down] == 0
	case "pane_at_right":
		truth = r.End(layout.Across) == w.layout.Size()[layout.Across]
	case "pane_at_bottom":
		truth = r.End(layout.Down) == w.layout.Size()[layout.Down]
	case "alternate_on":
		truth = p.grid.Modes().Alternate
	case "cursor_flag":
		truth = !p.grid.Modes().HideCursor
	case "mouse_any_flag":
		truth = p.grid.Modes().Mouse != grid.NoMouse
	default:
		return false, false
	}
	return truth, true
}
