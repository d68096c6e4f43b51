//go:build linux

package history_test

import (
	"encoding/json"
	"os"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/charmbracelet/x/ansi"

	"perch/core/agent"
	"perch/core/store/history"
	"perch/tests/rig"
)

const historyFile = rig.Home + "/.local/state/perch/history.jsonl"

// startRecording returns once any agent that starts is a new one to the history.
func startRecording(w *rig.World) *rig.Process {
	w.T.Helper()
	daemon := w.Daemon()
	w.Eventually("the history to begin", func() bool { return rig.Exists(historyFile) })
	return daemon
}

func report(w *rig.World) (r history.Report) {
	w.T.Helper()
	w.Check(json.Unmarshal([]byte(w.MustPerch("log", "--json")), &r))
	return r
}

func ofKind(r history.Report, kind history.Kind) []history.Entry {
	return slices.DeleteFunc(slices.Clone(r.Entries), func(e history.Entry) bool { return e.Kind != kind })
}

func awaitEntries(w *rig.World, kind history.Kind, n int) {
	w.T.Helper()
	w.Eventually("the log to have "+string(kind), func() bool { return len(ofKind(report(w), kind)) == n })
}

func costOf(r history.Report, command string) (found history.Cost) {
	for _, cost := range r.Approvals {
		if strings.HasSuffix(cost.Detail, command) {
			found = cost
		}
	}
	return found
}

func TestAPastedRuleAllowsThatCommandAndARefusedOneGetsNone(t *testing.T) {
	t.Parallel()
	for _, program := range []string{"claude", "codex"} {
		t.Run(program, func(t *testing.T) {
			rig.Run(t, func(w *rig.World) {
				startRecording(w)
				w.OnFailure("the history", func() string { return w.Perch("log", "--json").Stdout })
				command := w.UseAgent(program)
				tmux := w.Tmux()
				a := w.StartAgent(tmux.NewSession("first"), command)
				awaitEntries(w, history.Started, 1)
				ask := func(command string) agent.Prompt {
					a.Perch("send", "do:bash "+command)
					w.Eventually("the wait in the log", func() bool {
						return slices.ContainsFunc(ofKind(report(w), history.Waiting), func(e history.Entry) bool { return strings.HasSuffix(e.Detail, command) })
					})
					return a.Prompt(command)
				}
				for i, command := range []string{"touch yes", "touch no"} {
					w.MustPerch(a.Allowing(ask(command))...)
					awaitEntries(w, history.Finished, i+1)
					awaitEntries(w, history.Waited, i+1)
				}
				if r := report(w); costOf(r, "touch no").Rule.Text == "" || len(ofKind(r, history.Answered)) != 2 {
					t.Fatalf("after two approvals: %+v", r)
				}

				ask("touch no")
				a.Type("\x1b")
				awaitEntries(w, history.Waited, 3)
				w.Eventually("the refusal to take the rule away", func() bool {
					cost := costOf(report(w), "touch no")
					return cost.Refused && cost.Rule.Text == "" && cost.Times == 2
				})

				rule := costOf(report(w), "touch yes").Rule
				w.WriteFile(rule.File, rule.Text+"\n")
				w.Check(os.Remove(a.Dir + "/yes"))
				a = w.StartAgent(tmux.NewSession("second"), command)
				a.Perch("send", "do:bash touch yes")
				a.Await(rig.State(agent.Done))
				if !a.Made("yes") {
					t.Error("the command did not run")
				}
				// Codex's rules allow any further arguments.
				ask(map[string]string{"claude": "touch yes other", "codex": "touch other"}[program])
			})
		})
	}
}

func TestTheHistoryOutlivesAKillAndCanBeClearedAndTurnedOff(t *testing.T) {
	rig.Run(t, func(w *rig.World) {
		w.OnFailure("the history", func() string { return w.Perch("log", "--json").Stdout })
		if said := w.MustPerch("log"); !strings.Contains(said, "No perch is running") {
			t.Errorf("with no perch: %s", said)
		}
		w.Exits(rig.PerchCommand("log", "--since", "soon"), 2, "not a length of time")
		daemon := startRecording(w)
		api := w.StandIn("api")
		web := w.StandIn("web")
		api.Ask("deploy --token=hunter2hunter2")
		awaitEntries(w, history.Waiting, 1)
		api.Finish("Deployed.")
		awaitEntries(w, history.Finished, 1)
		awaitEntries(w, history.Waited, 1)
		api.Ask("make")
		web.Ask("make web")
		awaitEntries(w, history.Waiting, 2)

		w.Signal(daemon.PID, syscall.SIGKILL)
		daemon.Wait()
		w.Signal(web.PID, syscall.SIGKILL)
		w.Eventually("its end", func() bool { return !rig.Alive(web.PID) })
		tray := w.Desktop().Tray()
		var r history.Report
		w.Eventually("the log to have its end", func() bool {
			r = report(w)
			return slices.ContainsFunc(r.Entries, func(e history.Entry) bool { return e.Kind.Ends() })
		})
		for kind, want := range map[history.Kind]int{history.Started: 2, history.Found: 0, history.Finished: 1, history.Waiting: 1, history.Waited: 2, history.Unrecorded: 1} {
			if got := len(ofKind(r, kind)); got != want {
				t.Errorf("%d entries are %s, not %d", got, kind, want)
			}
		}
		stored, err := os.ReadFile(historyFile)
		w.Check(err)
		if strings.Contains(string(stored), "hunter2") || costOf(r, "--token=••••").Times != 1 || costOf(r, "••••").Rule.Text != "" {
			t.Errorf("the secret is stored, or has a rule: %s", stored)
		}
		awaitInMenu := func(text string) {
			w.Eventually(text+" in the menu", func() bool {
				return slices.ContainsFunc(tray.History(), func(item rig.MenuItem) bool { return strings.Contains(item.Label, text) })
			})
		}
		awaitInMenu("api · user · finished")
		narrow := w.OnPty(rig.Command("sh", "-c", "stty cols 40; perch log")).Wait().Stdout
		for line := range strings.Lines(narrow) {
			if ansi.StringWidth(strings.TrimSpace(line)) > 40 {
				t.Errorf("too wide for 40 columns: %q", line)
			}
		}
		if !strings.Contains(narrow, "no perch was") {
			t.Errorf("the gap is not told of: %s", narrow)
		}

		w.MustPerch("log", "--clear")
		awaitInMenu("Nothing has been recorded")
		w.WriteFile(rig.Home+"/.config/perch/config.toml", "[history]\nenabled = false\n[[mute]]\nprogram = 'claude'\n")
		w.Eventually("the tray to read its settings", func() bool { return w.AwaitRow(rig.PID(api.PID)).Muted })
		api.Finish("Made.")
		w.AwaitRow(rig.Detail("Made."))
		if r := report(w); r.Enabled || len(r.Entries) > 0 {
			t.Errorf("cleared and turned off: %+v", r)
		}
	})
}
