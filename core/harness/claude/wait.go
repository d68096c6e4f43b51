package claude

import (
	"cmp"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"perch/core/agent"
	"perch/core/harness"
	"perch/core/sys/files"
)

// askLead is how soon after its record a call usually asks. An older one may be running, while the record of the one that asks is on its way.
const askLead = time.Second

// atPrompt names the call that asks only when no other could. Nothing on disk tells a call that runs from one that waits.
func (s *session) atPrompt(p *pass, t *transcript) (v verdict, sure bool) {
	v = s.waiting(agent.NeedApproval, "")
	switch s.entry.WaitingFor {
	case forPermission:
	case forInput:
		v.Need = agent.NeedQuestion
	default:
		return s.waiting(agent.NeedDialog, string(s.entry.WaitingFor)), true
	}
	delegated, subagents := t.subagentCalls(p, s.entry.StartedAt.time())
	open := slices.Concat(t.pending, delegated)
	// A subagent at work has been allowed to start.
	if subagents > 0 || slices.ContainsFunc(open, func(c call) bool { return !c.delegates }) {
		open = slices.DeleteFunc(open, func(c call) bool { return c.delegates })
	}
	v.Queued = len(open) > 1 || subagents > 1 || subagents > 0 && len(delegated) == 0

	// The registry does not change between queued prompts, so a wait that has gone by the screen goes on doing so.
	followed := s.verdict.ByScreen != nil && s.verdict.Wait == v.Wait
	if followed || subagents > 0 || len(open) != 1 || open[0].paged {
		v.ByScreen = &harness.ByScreen{}
		for _, c := range open {
			v.ByScreen.Open = append(v.ByScreen.Open, c.open())
		}
	}
	if len(open) == 0 {
		return v, false
	}

	c := open[0]
	if len(open) > 1 {
		v.Detail = fmt.Sprintf("One of %d calls is asking", len(open))
	} else {
		v.Detail, v.Call = c.summary, c.open().Call
	}
	if len(open) == 1 && v.Need == agent.NeedApproval {
		v.Need = cmp.Or(c.need, v.Need)
	}
	// Of two prompts in a row, the second can be up before the first one's result is on disk.
	if c.id == s.asked && s.askedAt != s.entry.StatusUpdatedAt {
		return v, false
	}
	s.asked, s.askedAt = c.id, s.entry.StatusUpdatedAt
	recent := t.wroteAt.IsZero() || v.Since.Sub(t.wroteAt) < askLead
	return v, len(open) > 1 || subagents == 0 && recent
}

// subagentCalls returns the open calls of the subagents that are at work, and how many those are. It has their files watched.
func (t *transcript) subagentCalls(p *pass, sessionStart time.Time) (calls []call, atWork int) {
	const most = 32
	if t.tail.Path == "" {
		return nil, 0
	}
	dir := filepath.Join(strings.TrimSuffix(t.tail.Path, ".jsonl"), "subagents")
	entries, _ := os.ReadDir(dir)
	written := map[string]time.Time{}
	for _, entry := range entries {
		info, err := entry.Info()
		if err == nil && filepath.Ext(entry.Name()) == ".jsonl" {
			written[filepath.Join(dir, entry.Name())] = info.ModTime()
		}
	}
	newest := slices.SortedFunc(maps.Keys(written), func(a, b string) int { return written[b].Compare(written[a]) })
	for _, path := range newest[:min(len(newest), most)] {
		sub := conversation{sidechain: true}
		_ = (&files.Tail{Path: path}).Read(firstWindow, func() {}, sub.take)
		// An earlier run of a resumed conversation may have left a subagent unfinished.
		abandoned := !sub.wroteAt.IsZero() && sub.wroteAt.Before(sessionStart)
		if !abandoned && (sub.ending == turnOpen || sub.ending == turnNone) {
			calls = append(calls, sub.pending...)
			atWork++
			p.Paths = append(p.Paths, path)
		}
	}
	return calls, atWork
}
