package codex

import (
	"fmt"
	"slices"
	"time"
)

const (
	// A title trails the opening of a thread by titleLag, and on a busy machine by titleSpell.
	titleLag   = 300 * time.Millisecond
	titleSpell = 5 * time.Second

	ambiguous = "perch cannot tell which of several conversations this terminal shows"
)

// choice is what a title said of the threads that a terminal may be showing.
type choice struct {
	// among describes those threads; when it changes, the title is read again.
	among   string
	awaited bool
	matches []*thread
}

// pair finds the thread that each session shows: by proof, else by the order of starts. The title settles what is left in doubt.
func (h *home) pair(p *pass) {
	threads := slices.DeleteFunc(h.live(), (*thread).isSubagent)
	var sessions []*process
	for _, pr := range h.processes {
		if pr.kind != kindServer && !pr.remote && !pr.contained {
			sessions = append(sessions, pr)
			pr.thread, pr.doubt = lastOf(threads, pr.proves), ""
		}
	}
	taken := func(t *thread) bool {
		return slices.ContainsFunc(sessions, func(pr *process) bool { return pr.thread == t })
	}
	for _, t := range threads {
		takers := slices.DeleteFunc(slices.Clone(sessions), func(pr *process) bool { return pr.thread != nil || !pr.mayShow(h, t) })
		if len(takers) == 1 && !taken(t) && takers[0].doubt == "" {
			takers[0].thread = t
		} else if !taken(t) {
			for _, pr := range takers {
				pr.doubt = ambiguous
			}
		}
	}
	// Each is judged by the pairs as they stand now.
	rivals := make([][]*thread, len(sessions))
	free := slices.DeleteFunc(slices.Clone(threads), taken)
	for i, pr := range sessions {
		rivals[i] = slices.DeleteFunc(slices.Clone(threads), func(t *thread) bool {
			earlier := pr.thread != nil && !t.opened.After(pr.thread.opened)
			return earlier || !pr.mayShow(h, t) || !slices.Contains(free, t) && !t.reopened()
		})
	}
	for i, pr := range sessions {
		pr.settle(p, rivals[i], free)
	}
}

func lastOf(threads []*thread, matches func(*thread) bool) *thread {
	for _, t := range slices.Backward(threads) {
		if matches(t) {
			return t
		}
	}
	return nil
}

// proves reports whether the session is known to have opened the thread.
func (pr *process) proves(t *thread) bool {
	// A dialog may come before the thread that it was told to resume, and a port may have been another terminal's.
	return t.holder == pr || t.openedSince(pr.Started) && (t.id == pr.resumes || pr.port != 0 && t.served.port == pr.port)
}

// mayShow reports whether nothing rules out that the session opened the thread.
func (pr *process) mayShow(h *home, t *thread) bool {
	switch {
	case !t.openedSince(pr.Started):
		return false
	case pr.alone:
		return !pr.inspected && t.holder == nil && (t.reopened() || t.cwd() == "" || t.cwd() == pr.cwd)
	case t.holder != nil && t.holder != h.server, pr.inspected && pr.port == 0:
		return false
	case t.reopened():
		// A thread that was still loaded keeps the port of the terminal that loaded it.
		return true
	}
	return (pr.port == 0 || t.served.port == 0) && (t.cwd() == "" || t.cwd() == pr.cwd)
}

// settle reads the title of a terminal that may have moved on to one of the rivals.
func (pr *process) settle(p *pass, rivals, free []*thread) {
	if len(rivals) == 0 || pr.kind != kindTerminal {
		pr.choice = choice{}
		return
	}
	candidates := rivals
	if pr.thread != nil {
		candidates = append([]*thread{pr.thread}, rivals...)
	}
	c := &pr.choice
	c.consult(p, pr, candidates)
	if len(c.matches) > 0 {
		candidates = c.matches
	}
	// A thread that another terminal is known to show is that one's, unless the title names no other.
	likely := slices.DeleteFunc(slices.Clone(candidates), func(t *thread) bool { return t != pr.thread && !slices.Contains(free, t) })
	switch {
	case c.awaited:
	case len(c.matches) == 1:
		pr.thread, pr.doubt = c.matches[0], ""
	case len(likely) != 1 || likely[0] != pr.thread:
		pr.thread, pr.doubt = nil, ambiguous
	}
}

// consult follows the title after a change among the candidates, and while one of them is in a turn.
func (c *choice) consult(p *pass, pr *process, candidates []*thread) {
	var among string
	for _, t := range candidates {
		among += fmt.Sprintf("%p %d ", t, t.opened.UnixNano())
	}
	changed := candidates[len(candidates)-1].opened
	if c.among != among {
		*c = choice{among: among, awaited: true}
	}
	if p.Within(titleLag, changed) || !c.awaited && !p.Within(titleSpell, changed) && !slices.ContainsFunc(candidates, (*thread).busy) {
		return
	}
	title, fresh := pr.titleSince(p, changed.Add(titleLag))
	matches := slices.DeleteFunc(slices.Clone(candidates), func(t *thread) bool { return !title.Readable || !titleNames(title.Text, t.name) })
	// A title that names none of them trails a new name, or is not Codex's.
	if c.awaited = c.awaited && !fresh; fresh && len(matches) > 0 {
		c.matches = matches
	}
}
