package main

import (
	"testing"

	"perch/core/agent"
)

func TestTheWelcomeSaysWherePerchIsAndWhatItFound(t *testing.T) {
	busy := agent.Snapshot{AtLogin: true, Agents: []agent.Agent{{Harness: "pi"}, {Harness: "codex"}, {Harness: "pi"}, {Harness: "qwen", Group: agent.GroupEarlier}}}
	title, body := welcomeText(busy, "darwin", true)
	if title != "perch is watching 3 agents" || body != "It found codex, pi. Its icon is in the menu bar. It starts at each login; to change that, untick Launch at login there." {
		t.Errorf("%q %q", title, body)
	}
	_, body = welcomeText(agent.Snapshot{}, "linux", false)
	if body != "None is running yet. It has no icon here: “perch ui” shows the list, and “perch doctor” says why." {
		t.Errorf("with no icon: %q", body)
	}
}
