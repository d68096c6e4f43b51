package mux

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"sync"

	"perch/core/sys/proc"
)

// Terminals finds the client processes of servers that do not list them. The zero value is ready,
// and it is safe for concurrent use.
type Terminals struct {
	mu sync.Mutex
	// known spares a reading of the whole process table while a server's connections stay the same.
	known map[proc.Ref]connections
}

type connections struct {
	peers   []string
	callers []proc.Process
}

// Of returns the processes of the server's program that have a terminal and a connection to the server, oldest first.
// Where the system does not tell who is connected, it returns every such process, and exact is false.
func (f *Terminals) Of(server Server) (clients []proc.Process, exact bool) {
	files, _ := server.Table.(proc.Files)
	path, peers := server.sockets()
	if path == "" {
		return server.possibleClients(), false
	}
	if len(peers) == 0 {
		return nil, true
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	// On macOS a new connection can get the name of one that has closed.
	before := f.known[server.Ref]
	if slices.Equal(before.peers, peers) && !slices.ContainsFunc(before.callers, func(p proc.Process) bool { return ended(server.Table, p.Ref) }) {
		return slices.Clone(before.callers), true
	}
	clients = slices.DeleteFunc(server.possibleClients(), func(p proc.Process) bool {
		open, _ := files.Open(p.PID)
		return !slices.ContainsFunc(open, func(name string) bool { return slices.Contains(peers, name) })
	})
	if f.known == nil {
		f.known = map[proc.Ref]connections{}
	}
	maps.DeleteFunc(f.known, func(old proc.Ref, _ connections) bool { return ended(server.Table, old) })
	f.known[server.Ref] = connections{peers, slices.Clone(clients)}
	return clients, true
}

func (s Server) possibleClients() []proc.Process {
	all, _ := s.Table.List()
	all = slices.DeleteFunc(all, func(p proc.Process) bool {
		return p.TTY == "" || p.PID == s.PID || !ClientOf(p, string(s.Kind))
	})
	slices.SortStableFunc(all, func(a, b proc.Process) int { return cmp.Compare(a.Start, b.Start) })
	return all
}

// Named reports whether a process runs a program, allowing for a name such as "tmux: server",
// "screen-4.9.0" or Nix's ".zellij-wrapped".
func Named(p proc.Process, program string) bool {
	return strings.HasPrefix(strings.ToLower(strings.TrimPrefix(p.Name, ".")), program)
}

// ClientOf is Named for a client, which is called "exe" when it runs a server's binary that an upgrade has replaced.
func ClientOf(p proc.Process, program string) bool { return Named(p, program) || p.Name == "exe" }

func ended(t proc.Table, ref proc.Ref) bool {
	_, err := proc.Find(t, ref)
	return err != nil
}

// Processes is a set that forgets those that have ended. The zero value is ready, and it is safe for concurrent use.
type Processes struct {
	mu   sync.Mutex
	refs map[proc.Ref]bool
}

// Add puts a process in the set.
func (p *Processes) Add(t proc.Table, ref proc.Ref) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.refs == nil {
		p.refs = map[proc.Ref]bool{}
	}
	maps.DeleteFunc(p.refs, func(old proc.Ref, _ bool) bool { return ended(t, old) })
	p.refs[ref] = true
}

// Remove takes a process out of the set.
func (p *Processes) Remove(ref proc.Ref) {
	p.mu.Lock()
	defer p.mu.Unlock()
	delete(p.refs, ref)
}

// Has reports whether a process was added.
func (p *Processes) Has(ref proc.Ref) bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.refs[ref]
}
