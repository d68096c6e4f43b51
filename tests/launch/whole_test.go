package launch

import (
	"fmt"
	"strings"
	"testing"

	"perch/core/agent"
	"perch/tests/rig"
)

// These two change a paste. The others are given a prompt as any message.
func TestALongFirstPromptWithTabsArrivesWhole(t *testing.T) {
	for _, program := range []string{"claude", "copilot"} {
		t.Run(program, func(t *testing.T) {
			rig.Run(t, func(w *rig.World) {
				showPanes(w)
				dir := w.UseAgent(program).Dir
				var prompt strings.Builder
				prompt.WriteString("do:say the heron\n")
				for i := range 36 {
					fmt.Fprintf(&prompt, "\tline\t%d%s\n", i, strings.Repeat(" of words", 100))
				}
				prompt.WriteString("The end.")
				w.WriteFile(rig.Home+"/editor", "#!/bin/sh\necho \"my own $1\" > \"$2\"\n")
				w.Must("chmod", "+x", rig.Home+"/editor")
				launch := perchNew("--agent", program, "--env", "EDITOR="+rig.Home+"/editor --editor", dir, "-")
				launch.Stdin = prompt.String()
				id := launched(w, launch)
				w.AwaitRow(rig.ID(id), rig.State(agent.Done))
				w.HeardOnceInPrivate(prompt.String())
				if kept := holders("The end.", rig.Home+"/.local/state/perch"); len(kept) > 0 {
					t.Errorf("it is still in %v", kept)
				}

				t.Log("the key then opens the person's editor")
				w.Must("tmux", "send-keys", "-t", "perch:", "C-g")
				w.Eventually("that editor's text in the box", func() bool {
					return strings.Contains(w.MustPerch("peek", string(id), "--plain"), "my own --editor")
				})
			})
		})
	}
}
