package mux

import (
	"maps"
	"sync"

	"perch/core/sys/proc"
)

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
