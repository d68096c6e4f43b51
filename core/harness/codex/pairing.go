package codex

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"perch/core/harness"
)

const (
	// A title trails the opening of a thread by titleLag, and on a busy machine by longestTitleLag.
	titleLag        = 300 * time.Millisecond
	longestTitleLag = 5 * time.Second
	// titleSilence is how long a title that is being followed takes to be read again, if its terminal was written to.
	titleSilence = 3 * time.Second
	// A title is "NAME | FOLDER", or only the folder until the thread has a name. A spinner or waitingMark may lead it.
	waitingMark = "] Action Required"
)

// choice is what a title said of the threads that a terminal may be showing.
type choice struct {
	// among describes those threads; when it changes, the title is read again.
	among   string
	awaited bool
	matches []*thread
}

// pair finds the thread that each session shows: by proof, else by the order of starts. The title settles what is left in doubt.
func (h *home) pair(p *harness.Pass) {
	threads := slices.DeleteFunc(h.loaded(), (*thread).isSubagent)
	sessions := harness.Without(h.processes, func(pr *process) bool { return pr.server || pr.remote || pr.Contained })
	for _, pr := range sessions {
		pr.show(nil)
		if last := harness.LastIndex(threads, pr.proves); last >= 0 {
			pr.show(threads[last])
		}
	}
	for _, t := range harness.Without(threads, h.shows) {
		takers := harness.Without(sessions, func(pr *process) bool { return pr.thread != nil || !pr.mayShow(t) })
		if len(takers) == 1 && !takers[0].inDoubt {
			takers[0].show(t)
			continue
		}
		for _, pr := range takers {
			pr.inDoubt = true
		}
	}
	// Each is judged by the pairs as they stand now.
	free := harness.Without(threads, h.shows)
	for _, pr := range sessions {
		pr.chooseByTitle(p, free, harness.Without(threads, func(t *thread) bool {
			earlier := pr.thread != nil && !t.opened.After(pr.thread.opened)
			return earlier || !pr.mayShow(t) || !slices.Contains(free, t) && !t.reopened()
		}))
	}
}

// shows reports whether a session is paired with the thread.
func (h *home) shows(t *thread) bool {
	return h.has(func(pr *process) bool { return pr.thread == t })
}

func (pr *process) show(t *thread) {
	pr.thread = t
	pr.inDoubt = false
}

// proves reports whether the session is known to have opened the thread.
func (pr *process) proves(t *thread) bool {
	// A dialog may come before the thread that it was told to resume, and a port may have been another terminal's.
	return t.holder == pr || t.openedSince(pr.Started) && (t.id == resumedThread(pr.Args) || pr.port != 0 && t.served.port == pr.port)
}

// mayShow reports whether nothing rules out that the session opened the thread.
func (pr *process) mayShow(t *thread) bool {
	sameFolder := t.cwd() == "" || t.cwd() == pr.Cwd
	switch {
	case !t.openedSince(pr.Started):
		return false
	case pr.alone:
		return !pr.inspected && t.holder == nil && (t.reopened() || sameFolder)
	case t.holder != nil && t.holder != t.home.server, pr.inspected && pr.port == 0:
		return false
	}
	// A thread that was still loaded keeps the port of the terminal that loaded it.
	return t.reopened() || (pr.port == 0 || t.served.port == 0) && sameFolder
}

// chooseByTitle reads the title of a terminal that may have moved on to one of the rivals.
func (pr *process) chooseByTitle(p *harness.Pass, free, rivals []*thread) {
	if len(rivals) == 0 || pr.Headless {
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
	likely := harness.Without(candidates, func(t *thread) bool { return t != pr.thread && !slices.Contains(free, t) })
	switch {
	case c.awaited:
	case len(c.matches) == 1:
		pr.show(c.matches[0])
	case len(likely) != 1 || likely[0] != pr.thread:
		pr.thread = nil
		pr.inDoubt = true
	}
}

// consult follows the title after a change among the candidates, and while one of them is in a turn.
func (c *choice) consult(p *harness.Pass, pr *process, candidates []*thread) {
	var among string
	for _, t := range candidates {
		among += fmt.Sprintf("%p %d ", t, t.opened.UnixNano())
	}
	changed := candidates[len(candidates)-1].opened
	if c.among != among {
		*c = choice{among: among, awaited: true}
	}
	if p.Within(titleLag, changed) || !c.awaited && !p.Within(longestTitleLag, changed) && !slices.ContainsFunc(candidates, (*thread).busy) {
		return
	}
	if !pr.hasTitleSince(p, changed.Add(titleLag)) {
		return
	}
	c.awaited = false
	matches := harness.Without(candidates, func(t *thread) bool { return !pr.Title.Readable || !titleNames(pr.Title.Text, t.name) })
	// A title that names none of them trails a new name, or is not Codex's.
	if len(matches) > 0 {
		c.matches = matches
	}
}

// hasTitleSince has the title followed, and reports whether it is no older than that, or has not been read again for want of output.
func (pr *process) hasTitleSince(p *harness.Pass, since time.Time) bool {
	pr.FollowTitle(p)
	return !pr.Title.At.IsZero() && (!pr.Title.At.Before(since) || !p.Within(titleSilence, since))
}

func isSpinner(r rune) bool { return r >= '⠁' && r <= '⣿' }

// titleNames reports whether a title is that of a thread with this name, which may be empty.
func titleNames(title, name string) bool {
	if _, rest, waiting := strings.Cut(title, waitingMark+" | "); waiting {
		title = rest
	}
	shown, _, named := strings.Cut(title, " | ")
	if !named || name == "" {
		return !named && name == ""
	}
	shown = strings.TrimSpace(strings.TrimLeftFunc(shown, isSpinner))
	start := strings.TrimSuffix(strings.TrimSuffix(shown, "..."), "…")
	return shown == name || start != shown && start != "" && strings.HasPrefix(name, start)
}
