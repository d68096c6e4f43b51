package tmux

import (
	"errors"
	"os"
	"slices"

	"perch/core/agent"
	"perch/core/mux"
	"perch/core/sys/proc"
)

// tmux (3.3a, 3.6a) lists no popups. A popup shows as a terminal of the server's that is no pane, and nothing says which client it is over.

// popups returns the first process of each popup, but for one that the client itself runs in.
func (s server) popups(all listing, c client) []proc.Process {
	own, _ := s.table.Get(c.pid)
	return slices.DeleteFunc(proc.Children(s.table, s.process.PID), func(p proc.Process) bool {
		return p.TTY == "" || p.Session != p.PID || p.PID == own.Session ||
			slices.ContainsFunc(all.links, func(l link) bool { return l.pid == p.PID })
	})
}

// popupOver returns nil if no popup is over a client, an agent.Miss if one is, and another error if one may be.
func (s server) popupOver(all listing, c client) error {
	if c.control {
		return nil
	}
	popups := s.popups(all, c)
	if len(popups) == 0 {
		return nil
	}
	isPopup := func(session int) bool {
		return slices.ContainsFunc(popups, func(p proc.Process) bool { return p.PID == session })
	}
	// With no job control between them, perch is the popup's own command or a part of it.
	self, err := s.table.Get(os.Getpid())
	if err == nil && isPopup(self.Session) && self.Group == self.Session {
		return errors.New("this popup is over it until it closes")
	}
	for _, other := range all.clients {
		process, _ := s.table.Get(other.pid)
		if other.name != c.name && !other.control && !isPopup(process.Session) {
			return errors.New("a popup is open in one of several tmux clients, and may cover it")
		}
	}
	return agent.Miss("a tmux popup covers it, and closing that would end what runs there")
}

// closePopup returns the command that clears a client's popup or menu, unless that might end anything but another tmux client.
func (s server) closePopup(all listing, c client) []string {
	popups := s.popups(all, c)
	if c.control || slices.ContainsFunc(popups, func(p proc.Process) bool { return !s.onlyAttaches(p) }) {
		return nil
	}
	when := "1"
	if len(popups) == 0 {
		// There may be a menu, or a popup whose command has ended. In a later tmux a popup may be a pane, with a program in it.
		when = "#{m:3.[2-6]*,#{version}}"
	}
	return []string{"if-shell", "-F", when, "display-popup -C -c " + c.name, ";"}
}

// onlyAttaches reports whether a process is a tmux client, or a script that waits for one.
func (s server) onlyAttaches(p proc.Process) bool {
	children := proc.Children(s.table, p.PID)
	if len(children) == 0 {
		return mux.Named(p, string(kind))
	}
	isScript := slices.Contains([]string{"sh", "dash", "bash", "zsh", "fish"}, p.Name) && children[0].Group == p.Group
	return isScript && len(children) == 1 && s.onlyAttaches(children[0])
}
