package ui

import (
	"time"

	"github.com/charmbracelet/x/ansi"

	"perch/core/act"
	"perch/core/sys/text"
	"perch/core/term/keys"
)

const (
	// typingPause is the silence that shows a person to have stopped typing.
	typingPause   = 700 * time.Millisecond
	longestFilter = 200
)

// verb is what an input asks of the world. All but verbQuit concern the selected agent.
type verb int

const (
	verbNone verb = iota
	verbQuit
	verbRefresh
	verbOpen
	verbForward
	verbLeave
	verbPlanAdoption
	verbAdopt
)

// input takes an event. With verbForward, it returns the event as the open agent is to get it.
func (m *model) input(event keys.Event, now time.Time) (verb, keys.Event) {
	switch e := event.(type) {
	case keys.Colors:
		m.theme.adapt(e)
		return verbNone, nil
	case keys.Mouse:
		return m.mouse(e, now)
	case keys.Key:
		m.message = ""
		return m.key(e, now), e
	case keys.Paste:
		if m.mode == filtering {
			m.extendFilter(text.Line(string(e)))
		}
	case keys.Focus:
		if e && m.mode != inside {
			return verbRefresh, nil
		}
	}
	if m.mode == inside {
		return verbForward, event
	}
	return verbNone, nil
}

func (m *model) key(k keys.Key, now time.Time) verb {
	name := k.String()
	switch {
	case m.agentIsOpen() && (name == "C-q" || name == "C-]"), m.mode == opening && (name == "Escape" || name == "C-c"):
		return verbLeave
	case m.mode == inside:
		return verbForward
	case m.mode == opening:
	case now.Before(m.ignoreKeysUntil):
		m.ignoreKeysUntil = now.Add(typingPause)
	case m.mode == filtering:
		m.editFilter(k)
	case m.mode == confirming && (name == "y" || name == "Y"):
		m.mode = browsing
		return verbAdopt
	case m.mode == confirming:
		m.mode = browsing
		m.showMessage("Nothing was changed.")
		m.rearrange()
	case m.mode == helping:
		m.mode = browsing
	default:
		return m.command(name)
	}
	return verbNone
}

func (m *model) command(name string) verb {
	switch name {
	case "q", "C-c":
		return verbQuit
	case "C-l", "r":
		return verbRefresh
	case "Enter", "i", "a":
		return m.open()
	case "A":
		if m.selected != "" {
			return verbPlanAdoption
		}
	case "/":
		m.mode = filtering
		m.zoomed = false
	case "?":
		m.mode = helping
	case "z":
		m.zoomed = !m.zoomed
	case "s":
		if m.root == m.selected {
			m.root = ""
		} else {
			m.root = m.selected
		}
		m.rearrange()
	case "Escape":
		m.undoNarrowing()
	default:
		m.move(name)
	}
	return verbNone
}

// undoNarrowing undoes one of the things that hide agents.
func (m *model) undoNarrowing() {
	switch {
	case m.zoomed:
		m.zoomed = false
	case m.filter != "":
		m.filter = ""
	default:
		m.root = ""
	}
	m.rearrange()
}

func (m *model) move(name string) {
	page, all := m.browsingLayout().room(), len(m.rows)
	steps := map[string]int{
		"Down": 1, "j": 1, "C-n": 1, "Up": -1, "k": -1, "C-p": -1,
		"NPage": page, "PPage": -page, "End": all, "G": all, "Home": -all, "g": -all,
	}
	m.selectRow(m.index() + steps[name])
}

func (m *model) open() verb {
	a, listed := m.current()
	if !listed {
		return verbNone
	}
	m.mode = opening
	if act.Resumable(a) {
		m.showMessage("Resuming " + a.Name + "…")
	}
	return verbOpen
}

func (m *model) editFilter(k keys.Key) {
	switch name := k.String(); {
	case name == "Enter":
		m.mode = browsing
	case name == "Escape" || name == "C-c":
		m.mode = browsing
		m.setFilter("")
	case name == "C-u":
		m.setFilter("")
	case name == "BSpace" || name == "C-h":
		typed := []rune(m.filter)
		m.setFilter(string(typed[:max(len(typed)-1, 0)]))
	case k.Text() != "":
		m.extendFilter(k.Text())
	default:
		m.move(name)
	}
}

func (m *model) extendFilter(more string) {
	if len(m.filter)+len(more) <= longestFilter {
		m.setFilter(m.filter + text.Inert(more))
	}
}

const doubleClick = 400 * time.Millisecond

func (m *model) mouse(e keys.Mouse, now time.Time) (verb, keys.Event) {
	l := m.layout()
	click := e.Action == keys.Press && e.Button == ansi.MouseLeft
	switch {
	case m.mode == inside && (m.dragging || l.content.Contains(e.X, e.Y)):
		// The release of the double click that opened it is not the agent's.
		if e.Action == keys.Release && !m.dragging {
			return verbNone, nil
		}
		m.dragging = e.Action == keys.Press && e.Button <= ansi.MouseRight || m.dragging && e.Action == keys.Move
		e.X = min(max(e.X-l.content.X, 0), l.content.Width-1)
		e.Y = min(max(e.Y-l.content.Y, 0), l.content.Height-1)
		return verbForward, e
	case m.mode == inside && click:
		return verbLeave, nil
	case m.mode != browsing && m.mode != filtering:
	case e.Button == ansi.MouseWheelDown:
		m.move("Down")
	case e.Button == ansi.MouseWheelUp:
		m.move("Up")
	case click:
		return m.click(l, e, now), nil
	}
	return verbNone, nil
}

func (m *model) click(l layout, e keys.Mouse, now time.Time) verb {
	if at := (e.Y - l.list.Y) / l.rowHeight; l.list.Contains(e.X, e.Y) && at < l.room() && m.top+at < len(m.rows) {
		m.selectRow(m.top + at)
	} else if !l.content.Contains(e.X, e.Y) {
		return verbNone
	}
	// Both clicks must be on one agent, since the list can move between them.
	double := m.clicked == m.selected && now.Sub(m.clickedAt) < doubleClick
	m.mode = browsing
	m.message = ""
	m.clicked = m.selected
	m.clickedAt = now
	if !double {
		return verbNone
	}
	m.clicked = ""
	return m.open()
}
