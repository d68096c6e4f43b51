//go:build linux

package multiplexers

import (
	"os"
	"regexp"
	"strings"
	"testing"

	"perch/core/agent"
	"perch/tests/rig"
)

// documented returns the manual's block of code in a language.
func documented(w *rig.World, language string) string {
	w.T.Helper()
	page, err := os.ReadFile("../../docs/multiplexers.md")
	w.Check(err)
	_, rest, found := strings.Cut(string(page), "```"+language+"\n")
	if !found {
		w.T.Fatalf("the manual has no lines for %s", language)
	}
	block, _, _ := strings.Cut(rest, "```")
	return block
}

func TestTheManualsLinesForTmux(t *testing.T) {
	rig.Run(t, func(w *rig.World) {
		const prefix, name = "\x02", "a#[bold]#{pid}%H"
		tmux := w.Tmux()
		w.Daemon()
		list := w.Watch("--all")
		desk, side, pane := tmux.NewSession("desk"), tmux.NewSession("side"), tmux.NewWindow("desk").Split()
		tmux.Run("rename-window", "-t", pane.ID, "job")
		api := w.StandInIn(pane, name, rig.Launch{})
		w.WriteFile(rig.Home+"/lines.conf", documented(w, "tmux")+`
set -g status-interval 1
bind b run-shell -b 'perch next'
bind e run-shell -b 'perch open "no#{l:##}{pid}%H" >/dev/null 2>&1'
bind g run-shell -b 'said=$(perch back 2>&1); echo "$? $said" >~/said'
`)
		tmux.Run("source-file", rig.Home+"/lines.conf")
		mine, other := tmux.Attach("desk"), tmux.Attach("side")
		awaitPanes := func(own, others *rig.Pane) {
			t.Helper()
			w.Eventually("each client on its pane, and every jump over", func() bool {
				on := tmux.Clients()
				return on[mine.PID] == own.ID && on[other.PID] == others.ID && w.Exec(rig.Command("pgrep", "-f", "perch (next|back|open)")).Code == 1
			})
			if modes := tmux.Run("list-panes", "-a", "-F", "#{pane_in_mode}"); strings.Contains(modes, "1") {
				t.Fatalf("output covers a pane: %q", modes)
			}
		}
		// A message leaves the screen after a time.
		awaitMessage := func(client *rig.Pty, message string) {
			t.Helper()
			w.Eventually("the message "+message, func() bool { return strings.Contains(client.Stdout(), message) })
		}

		mine.Type(prefix + "a")
		awaitMessage(mine, "No agent needs you.")
		mine.Type(prefix + "e")
		awaitMessage(mine, "no#{pid}%H")
		mine.Type(prefix + "g")
		w.Eventually("a script to get the error and the exit code", func() bool {
			said, _ := os.ReadFile(rig.Home + "/said")
			return strings.HasPrefix(string(said), "1 perch: there is no jump")
		})
		awaitPanes(desk, side)

		api.Ask("touch notes.txt")
		list.Await(rig.PID(api.PID), rig.State(agent.Waiting))
		segment := regexp.MustCompile(`1:job-?! .*` + regexp.QuoteMeta(name) + ` \(\d+[sm]\) needs you`)
		w.Eventually("the mark and the segment", func() bool { return segment.MatchString(mine.Screen()) })
		equal(w, "the mark of another window", desk.Format("#{T:@perch_needs}"), "0")
		marks := tmux.Run("show-options", "-gv", "@perch_needs")
		tmux.Run("set", "-g", "@lapsed", regexp.MustCompile(`\d+}}$`).ReplaceAllString(marks, "1000}}"))
		equal(w, "a mark that nobody has refreshed", pane.Format("#{T:@lapsed}"), "0")

		// Left to itself, perch would move the client that is on the agent's session already.
		other.Type(prefix + "b")
		w.Eventually("the other client to move", func() bool { return tmux.Clients()[other.PID] == pane.ID })
		awaitPanes(pane, pane)
		mine.Type(prefix + "A")
		awaitMessage(mine, "there is no jump")
		other.Type(prefix + "A")
		awaitPanes(pane, side)
		tmux.Run("select-window", "-t", desk.ID)
		mine.Type(prefix + "a")
		awaitPanes(pane, side)
		mine.Type(prefix + "A")
		awaitPanes(desk, side)

		if strings.Contains(mine.Stdout()+other.Stdout(), "did not raise") {
			t.Error("perch tried to raise the window that the key was pressed in")
		}

		api.Work()
		w.Eventually("the mark to go", func() bool { return tmux.Run("show-options", "-gqv", "@perch_needs") == "" })
	})
}

func TestNewOpensItsWindowInTheCallersSession(t *testing.T) {
	rig.Run(t, func(w *rig.World) {
		const program = rig.Home + "/stand-in/claude"
		w.WriteFile(program, "#!/bin/sh\nexec sleep infinity\n")
		w.Must("chmod", "+x", program)
		t.Setenv("PATH", rig.Home+"/stand-in:"+os.Getenv("PATH"))
		w.Fails(rig.PerchCommand("new", "--here", rig.Home), 1, "this is no pane of")

		tmux := w.Tmux("-L", "own")
		typed := tmux.NewSession("typed")
		tmux.NewSession("keyed")
		typed.Type("perch new --here --name one ." + rig.Enter)
		tmux.Run("run-shell", "-b", "-t", "keyed:", "perch new --here --name two . >/dev/null")
		w.Must("perch", "mux", "new-session", "-d", "-s", "hosted", "perch new --here --name three .; sleep infinity")

		const format = "#{session_name} #{window_name} #{window_active}"
		for _, want := range []string{"typed one 0", "keyed two 0", "hosted three 0"} {
			w.Eventually("the window "+want, func() bool {
				return strings.Contains(tmux.Run("list-windows", "-a", "-F", format)+w.Must("perch", "mux", "list-windows", "-a", "-F", format), want)
			})
		}
	})
}
