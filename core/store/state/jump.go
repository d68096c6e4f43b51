package state

import "slices"

// Jump is one jump, or a run of them.
type Jump struct {
	From Position `json:"from,omitzero"`
	To   Position `json:"to,omitzero"`
}

// Position is as much as could be learned of where the person is.
type Position struct {
	// Window is the desktop's id for the active window, and App the process that owns it.
	Window string  `json:"window,omitempty"`
	App    Process `json:"app,omitzero"`
	// Tab is the first process of that window's front tab.
	Tab   Process `json:"tab,omitzero"`
	Views []View  `json:"views,omitempty"`
}

// View is a multiplexer client, and the first process of the pane that it shows.
type View struct {
	Client Process `json:"client"`
	Pane   Process `json:"pane"`
}

// Process is a proc.Ref as it is stored.
type Process struct {
	PID   int    `json:"pid"`
	Start uint64 `json:"start"`
}

// Empty reports whether nothing is known of the spot.
func (s Position) Empty() bool { return s.Window == "" && len(s.Views) == 0 }

// Moved is false only if the person was provably there already.
func (t Jump) Moved() bool {
	return t.To.Empty() || t.From.Window != t.To.Window || t.From.Tab != t.To.Tab || !slices.Equal(t.From.Views, t.To.Views)
}

// Then joins the next jump to a run. If the person moved on by themselves in between, a new run begins.
func (t Jump) Then(next Jump) Jump {
	if t.From.Empty() || !t.To.agrees(next.From) {
		return next
	}
	return Jump{From: t.From.with(next.From.Views), To: next.To.with(t.To.Views)}
}

// agrees reports whether nothing that is known of both spots differs.
func (s Position) agrees(other Position) bool {
	if differ(s.Window, other.Window) || differ(s.Tab, other.Tab) {
		return false
	}
	return !slices.ContainsFunc(s.Views, func(v View) bool { return differ(v.Pane, other.shownBy(v.Client)) })
}

func differ[T comparable](a, b T) bool {
	var unknown T
	return a != unknown && b != unknown && a != b
}

func (s Position) shownBy(client Process) Process {
	for _, v := range s.Views {
		if v.Client == client {
			return v.Pane
		}
	}
	return Process{}
}

// with adds the views of clients that the spot does not have yet.
func (s Position) with(views []View) Position {
	s.Views = slices.Clone(s.Views)
	for _, v := range views {
		if s.shownBy(v.Client) == (Process{}) {
			s.Views = append(s.Views, v)
		}
	}
	return s
}
