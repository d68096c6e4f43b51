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
	// PaneID is the multiplexer's id for the pane, where no process tells it. Pane then only leads to the server.
	PaneID string `json:"pane_id,omitempty"`
	// Neovim is set when Client and Pane are a Neovim, which shows one of its windows as a client shows a pane.
	Neovim NeovimWindow `json:"neovim,omitzero"`
}

// NeovimWindow is a window of the Neovim that listens on a socket.
type NeovimWindow struct {
	Socket string `json:"socket"`
	ID     int    `json:"id"`
}

// Process is a proc.Ref as it is stored.
type Process struct {
	PID   int    `json:"pid"`
	Start uint64 `json:"start"`
}

// Empty reports whether nothing is known of the position.
func (p Position) Empty() bool { return p.Window == "" && len(p.Views) == 0 }

// Moved is false only if the person was provably there already.
func (j Jump) Moved() bool {
	return j.To.Empty() || j.From.Window != j.To.Window || j.From.Tab != j.To.Tab || !slices.Equal(j.From.Views, j.To.Views)
}

// Then joins the next jump to a run. If the person moved on by themselves in between, a new run begins.
func (j Jump) Then(next Jump) Jump {
	if j.From.Empty() || !j.To.agrees(next.From) {
		return next
	}
	return Jump{From: j.From.with(next.From.Views), To: next.To.with(j.To.Views)}
}

// agrees reports whether nothing that is known of both positions differs.
func (p Position) agrees(other Position) bool {
	if differ(p.Window, other.Window) || differ(p.Tab, other.Tab) {
		return false
	}
	return !slices.ContainsFunc(p.Views, func(v View) bool {
		shown := other.viewOf(v.Client)
		return differ(v.Pane, shown.Pane) || differ(v.Neovim, shown.Neovim)
	})
}

func differ[T comparable](a, b T) bool {
	var unknown T
	return a != unknown && b != unknown && a != b
}

func (p Position) viewOf(client Process) View {
	for _, v := range p.Views {
		if v.Client == client {
			return v
		}
	}
	return View{}
}

// with adds the views of clients that the position does not have yet.
func (p Position) with(views []View) Position {
	p.Views = slices.Clone(p.Views)
	for _, v := range views {
		if p.viewOf(v.Client) == (View{}) {
			p.Views = append(p.Views, v)
		}
	}
	return p
}
