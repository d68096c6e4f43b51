//go:build linux

package steering_test

import (
	"os"
	"strings"
	"testing"

	"perch/core/agent"
	"perch/tests/rig"
)

// inside has an agent run a script as a tool, and returns what it printed. The script waits until the tap is on.
func inside(w *rig.World, tap *tap, c *rig.Claude, script string) (output, typed string) {
	w.T.Helper()
	dir := w.T.TempDir()
	w.WriteFile(dir+"/run", "#!/bin/sh\ncd "+dir+"\nuntil [ -e go ]; do sleep 0.05; done\n{ "+script+"; echo \"exit $?\"; } >part 2>&1\nmv part out\n")
	c.Say("do:bash " + dir + "/run")
	typed = tap.during(func() {
		w.WriteFile(dir+"/go", "")
		w.Eventually("the script to end", func() bool {
			content, err := os.ReadFile(dir + "/out")
			output = string(content)
			return err == nil
		})
	})
	c.AwaitStatus("idle")
	return output, typed
}

func TestAnAgentSteersNeitherItselfNorWhatItLaunched(t *testing.T) {
	rig.Run(t, func(w *rig.World) {
		tap := tappedTmux(w)
		lead := w.Claude("lead", "--allowedTools", "Bash")
		id := idOf(w, lead)
		refused := func(reason, script string) {
			w.T.Helper()
			if output, typed := inside(w, tap, lead, script); !strings.Contains(output, reason) || !strings.HasSuffix(output, "exit 3\n") || typed != "" {
				w.T.Fatalf("%s: want a refusal with %q; typed %q, printed %q", script, reason, typed, output)
			}
		}
		refused("itself", "perch send "+id+" hello")
		refused("itself", "perch answer "+id+" 1 --fingerprint 0")
		refused("itself", "perch interrupt "+id)
		refused("itself", "perch stop "+id)

		w.ClaudeCommand(rig.Launch{Dir: w.Project("worker")})
		inside(w, tap, lead, "perch new --in tmux --name worker ~/worker 'do:bash touch made.txt'")
		prompt := w.AwaitPrompt("worker", "touch made.txt")
		refused("launched", "perch "+strings.Join(answering(w, "worker", prompt, "Yes"), " "))
		refused("launched", `(until grep -qs Choose shown; do sleep 0.1; done; printf '1\r') | script -qfec 'perch answer worker' shown`)
		refused("launched", "perch send worker --when-done --raw '!touch made.txt'")
		refused("launched", "perch send worker --raw '!touch made.txt'")
		if output, typed := inside(w, tap, lead, "perch "+strings.Join(answering(w, "worker", prompt, "No"), " ")); typed != probe+"4" {
			w.T.Fatalf("it may deny: typed %q, printed %q", typed, output)
		}

		// A scripted run claims the pane of the agent that started it.
		lead.Say("do:bash claude --print 'do:''slow nested'")
		nested := w.AwaitRow(rig.Place(agent.PlaceHeadless), rig.State(agent.Working), accepts(false))
		tap.refuses("scripted run", "send", string(nested.ID), "hello")
		tap.refuses("scripted run", "interrupt", string(nested.ID))
	})
}
