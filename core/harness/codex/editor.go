package codex

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"perch/core/agent"
	"perch/core/harness"
)

const (
	// adapterName is the program that serves Codex to editors that speak ACP. Version 0.16 has an older Codex built in.
	adapterName = "codex-acp"
	adapterPace = 3 * time.Second
)

func isAdapter(pr harness.Process) bool {
	return strings.TrimSuffix(pr.Name, ".exe") == adapterName
}

// servesEditor knows the adapter, and `codex app-server` with no subcommand of its own.
func servesEditor(pr harness.Process) bool {
	return isAdapter(pr) || slices.Equal(pr.Args.Words, []string{"app-server"}) && !pr.Args.Has(serverFlag)
}

// editorOf returns the editor's server that runs a thread, if one does. Where the system does not tell, that is the last to start before it.
func (h *home) editorOf(t *thread) *process {
	at := harness.LastIndex(h.processes, func(pr *process) bool {
		return pr.App && (t.holder == pr || t.holder == nil && !pr.inspected && t.ofEditor() && startedBy(pr, t.loadedAt))
	})
	if at < 0 {
		return nil
	}
	return h.processes[at]
}

// sightEditors lists each conversation that has begun in an editor. Its server has no row of its own.
func (h *home) sightEditors(p *harness.Pass) {
	for _, t := range h.loaded() {
		editor := h.editorOf(t)
		if editor == nil || t.isChild() || t.isBlank() {
			continue
		}
		s := editor.Row()
		s.ID = agent.NewID(string(s.ID), t.id)
		s.Started = t.opened
		t.describe(&s)
		s.Name = t.rowName(s)
		v := t.judge(p, nil)
		p.Unsettled = p.Unsettled || v.State == ""
		t.inEditor = cmp.Or(v, t.inEditor, harness.Starting())
		t.inEditor.ApplyTo(&s)
		p.Sightings = append(p.Sightings, s)
	}
}
