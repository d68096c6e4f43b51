package codex

import (
	"context"
	"fmt"
	"slices"
	"time"

	"perch/core/store/config"
	"perch/core/sys/doctor"
)

const (
	// answerGrace is how long the server may take over its answers before the files stand in.
	answerGrace = 1500 * time.Millisecond
	// troubleGrace lets the server's end be heard of, which explains a broken link.
	troubleGrace = time.Second
	redialPause  = 10 * time.Second
)

// connection is how a home stands with its server.
type connection struct {
	link *link
	// to is the server that the link leads to.
	to *process
	// served holds what that has told of its threads.
	served map[string]served
	// awaited is set while answers are due that decide what a terminal shows.
	awaited bool
	owedAt  time.Time
	// trouble is why the last link broke.
	trouble   error
	troubleAt time.Time
}

// hear takes in what the link knows, and reports whether threads have come or gone.
func (c *connection) hear() (stirred bool) {
	if c.link == nil {
		return false
	}
	before := c.served
	c.served, c.owedAt, c.trouble = c.link.state()
	for id, now := range c.served {
		if then, known := before[id]; !known || then.port != now.port {
			return true
		}
	}
	return len(before) != len(c.served)
}

// keepLink connects only once a terminal uses the server: its first client would name the originator of every thread.
func (h *home) keepLink(p *pass) {
	unwanted := p.Unconnected || p.connect == nil || h.server == nil || h.to != nil && h.to != h.server
	if h.link != nil && h.trouble != nil {
		h.link.close()
		h.connection = connection{to: h.to, trouble: h.trouble, troubleAt: p.Now}
	}
	if idle := len(h.live()) == 0 && !slices.ContainsFunc(h.processes, (*process).shares); unwanted || idle {
		if h.link != nil {
			h.link.close()
		}
		h.connection = connection{}
	}
	if h.trouble != nil && !p.Within(troubleGrace, h.troubleAt) {
		p.Problems = append(p.Problems, fmt.Sprintf("cannot follow its background server, so states come from titles and files: %v", h.trouble))
	}
	if h.link == nil && !p.Unconnected && p.connect != nil && h.inUse() && !p.Within(redialPause, h.troubleAt) {
		h.link, h.to, h.owedAt = p.connect(h.dir), h.server, p.Now
	}
	h.awaited = !h.owedAt.IsZero() && p.Within(answerGrace, h.owedAt)
}

// inUse reports whether a terminal has opened a thread in the shared server.
func (h *home) inUse() bool {
	if h.server == nil {
		return false
	}
	return slices.ContainsFunc(h.processes, func(pr *process) bool {
		return pr.shares() && slices.ContainsFunc(h.live(), func(t *thread) bool {
			if pr.inspected {
				return pr.port != 0 && t.holder == h.server
			}
			rival := func(other *process) bool {
				return other.alone && t.openedSince(other.Started) && !other.Started.Before(pr.Started)
			}
			return t.shown && t.openedSince(pr.Started) && t.openedSince(h.server.Started) && !slices.ContainsFunc(h.processes, rival)
		})
	})
}

// examine is doctor's line on the one thing that watching changes.
func examine(settings *config.File) doctor.Check {
	return func(context.Context) []doctor.Finding {
		f := doctor.Finding{
			Name: programName + " server", Status: doctor.OK,
			Detail: `perch connects once a Codex terminal uses it, and Codex then names "perch" in its User-Agent; codex = false under [connect] stops that`,
		}
		if slices.Contains(settings.Current().Unconnected, programName) {
			f.Status, f.Detail = doctor.Note, "perch does not connect to it, so states come from titles and files"
			f.Cure = "For exact states, remove codex = false from [connect] in the settings."
		}
		return []doctor.Finding{f}
	}
}
