// Package ui is `perch ui`: the list and a preview in a terminal, and agents opened inside its panel.
// The model and its drawing are pure; Run connects them to a terminal and to the agents.
package ui

import (
	"slices"
	"time"

	"perch/core/agent"
	"perch/core/sys/text"
	"perch/core/term/grid"
)

// mode says where the keys go.
type mode int

const (
	browsing mode = iota
	filtering
	helping
	// confirming shows the terms of an adoption.
	confirming
	// opening drops the keys, since there is no screen yet to show what they would do.
	opening
	inside
)

// model is all that the screen shows.
type model struct {
	columns, lines int
	theme          theme
	// home is written as ~.
	home string

	list agent.Snapshot
	// listed is set once there has been a snapshot.
	listed bool
	rows   []row
	// selected follows an agent, not a place in the list, and top is the first row on show.
	selected agent.ID
	top      int
	filter   string
	root     agent.ID

	mode    mode
	zoomed  bool
	preview preview
	// screen is that of the selected agent's view, while it has one.
	screen *grid.Grid
	terms  []string

	// message takes the place of the hints until the next key.
	message string
	failed  bool

	clicked   agent.ID
	clickedAt time.Time
	// dragging is set between a press in the open agent and its release.
	dragging bool
	// ignoreKeysUntil keeps what was meant for an agent that has just closed from being taken as commands.
	ignoreKeysUntil time.Time
}

func (m *model) index() int {
	return slices.IndexFunc(m.rows, func(r row) bool { return r.ID == m.selected })
}

func (m *model) current() (agent.Agent, bool) { return m.list.Find(m.selected) }

func (m *model) agentIsOpen() bool { return m.mode == opening || m.mode == inside }

func (m *model) resize(columns, lines int) {
	m.columns = columns
	m.lines = lines
	m.scrollToSelected()
}

func (m *model) setList(list agent.Snapshot) {
	m.list = list.Visible()
	m.listed = true
	if _, listed := m.list.Find(m.root); !listed {
		m.root = ""
	}
	m.rearrange()
}

func (m *model) rearrange() {
	was := m.index()
	m.rows = arrange(m.list.Agents, m.filter, m.root)
	// An agent that is open, or asked about, stays selected even if it no longer matches the filter.
	if m.index() < 0 && !m.agentIsOpen() && m.mode != confirming {
		m.selectRow(was)
	}
	m.scrollToSelected()
}

func (m *model) setFilter(filter string) {
	m.filter = filter
	m.rearrange()
	if i := m.index(); i >= 0 && m.rows[i].context {
		m.selectRow(slices.IndexFunc(m.rows, func(r row) bool { return !r.context }))
	}
}

// selectRow selects the row nearest to an index.
func (m *model) selectRow(i int) {
	m.selected = ""
	if len(m.rows) > 0 {
		m.selected = m.rows[min(max(i, 0), len(m.rows)-1)].ID
	}
	m.scrollToSelected()
}

// scrollToSelected scrolls as little as shows the selected row.
func (m *model) scrollToSelected() {
	room, i := m.browsingLayout().room(), max(m.index(), 0)
	m.top = max(min(m.top, i, len(m.rows)-room), i-room+1, 0)
}

func (m *model) showMessage(message string) {
	m.message = text.Line(message)
	m.failed = false
}

func (m *model) showError(what string, err error) {
	m.message = text.Line(what + ": " + err.Error())
	m.failed = true
}

// leave goes back to the list.
func (m *model) leave() {
	m.mode = browsing
	m.dragging = false
	if a, listed := m.current(); listed && !a.State.Ended() {
		m.showMessage(a.Name + " keeps running.")
	}
	m.rearrange()
}

// closed is leave for a view that has ended by itself.
func (m *model) closed(now time.Time) {
	m.mode = browsing
	m.dragging = false
	m.ignoreKeysUntil = now.Add(typingPause)
	m.showMessage("Back in the list. Closing a view never stops its agent.")
	m.rearrange()
}

// askToAdopt shows the terms of an adoption, unless the person has moved on.
func (m *model) askToAdopt(id agent.ID, terms []string) bool {
	if m.mode != browsing || m.selected != id {
		return false
	}
	m.mode = confirming
	m.terms = terms
	m.message = ""
	return true
}

// nextAgeChange returns when an age on the screen will next change, and zero if there is none.
func (m *model) nextAgeChange(now time.Time) (due time.Time) {
	for _, r := range m.rows {
		if r.Since.IsZero() {
			continue
		}
		step, elapsed := time.Minute, max(now.Sub(r.Since), 0)
		if elapsed >= time.Hour {
			step = time.Hour
		}
		due = agent.Earliest(due, r.Since.Add(elapsed.Truncate(step)+step))
	}
	return due
}
