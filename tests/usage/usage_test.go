//go:build linux

// Package usage_test follows Claude Code's figures through its status line. TestAbilities has each program's own records.
package usage_test

import (
	"os"
	"slices"
	"strings"
	"testing"

	"perch/core/agent"
	"perch/tests/rig"
	"perch/tests/rig/model"
)

const (
	notesFolder = rig.Home + "/.local/state/perch/statusline"
	quotaLine   = "Claude ▰▰▱▱▱ 41% · resets "
)

func using(words string, holds func(agent.Usage) bool) rig.Match {
	return rig.Match{Words: words, Holds: func(a agent.Agent) bool { return holds(a.Usage) }}
}

func TestClaudesStatusLineTellsItsQuotaWindowAndCost(t *testing.T) {
	rig.Run(t, func(w *rig.World) {
		daemon := w.Daemon()
		list := w.Watch()
		claude := w.ClaudeIn(w.Tmux().NewSession("api"), rig.Launch{
			Dir:  w.Project("api"),
			Args: []string{"--settings", `{"statusLine":{"type":"command","command":"perch statusline -- 'grep -o context_window_size | tr a-z A-Z'"}}`},
			Env:  []string{"ANTHROPIC_API_KEY=", "CLAUDE_CODE_OAUTH_TOKEN=made-up-token-for-the-rig"},
		})
		row := rig.PID(claude.PID)
		claude.AwaitScreen("CONTEXT_WINDOW_SIZE")

		claude.Say("do:say " + model.Large)
		list.Await(row, rig.State(agent.Done), using("every figure", func(u agent.Usage) bool {
			return u.Model != "" && u.ContextTokens == model.LargeTokens && u.ContextWindow > model.LargeTokens && u.CostUSD > 0 && !u.CacheExpires.IsZero()
		}))
		w.Eventually("the quota under ls", func() bool { return strings.Contains(w.MustPerch("ls"), quotaLine) })

		claude.Say("/compact do:say A summary")
		list.Await(row, using("no context and no cache", func(u agent.Usage) bool {
			return u.ContextTokens == 0 && u.CacheExpires.IsZero() && u.ContextWindow > 0
		}))

		// The reading outlasts the session and perch, even with no notes.
		w.Tmux().Run("kill-server")
		w.Eventually("the session to end", func() bool { return !rig.Alive(claude.PID) })
		w.MustPerch("quit")
		daemon.Wait()
		w.Check(os.Rename(notesFolder, notesFolder+".old"))
		w.WantIn(w.MustPerch("ls"), quotaLine)
	})
}

func TestAStatusLineIsNeverBroken(t *testing.T) {
	rig.Run(t, func(w *rig.World) {
		const input = `{"session_id":"s1","transcript_path":"/home/user/.claude/projects/p/s1.jsonl","model":{"id":"sonnet"},"cost":{"total_api_duration_ms":9},
			"rate_limits":{"five_hour":{"used_percentage":41.5,"resets_at":4000000000}}}`
		want := func(wanted rig.Result, stdin string, words ...string) {
			t.Helper()
			if got := w.Exec(rig.Cmd{Argv: slices.Concat([]string{"perch", "statusline", "--"}, words), Stdin: stdin}); got != wanted {
				t.Errorf("%q gave %.300s", words, got)
			}
		}
		w.WriteFile("/tmp/my line", "echo no first line")
		w.Check(os.Chmod("/tmp/my line", 0o700))
		w.WriteFile(rig.Home+"/.config/perch/config.toml", "[[[")
		huge := strings.Repeat("x", 3<<20)

		want(rig.Result{Stdout: input}, input, "cat")
		want(rig.Result{Stdout: "\x1b[1mmine", Stderr: "oh\n", Code: 7}, input, `printf '\033[1mmine'; echo oh >&2; exit 7`)
		want(rig.Result{Stdout: "a  b|--help|"}, "", "printf", "%s|", "a  b", "--help")
		want(rig.Result{Stdout: "blue\n"}, "{", "THEME=blue", "printenv", "THEME")
		want(rig.Result{Stdout: "no first line\n"}, huge, "/tmp/my line")
		want(rig.Result{Stdout: huge}, huge, "cat")
		want(rig.Result{Code: 128 + 9}, input, "kill -9 $$")
		want(rig.Result{Stdout: "perch: standard input is not what Claude Code gives its status line\n"}, "[]")
		want(rig.Result{Stdout: "sonnet · Claude ▰▰▱▱▱ 41% · resets Oct 2\n"}, input)
		w.WantIn(w.MustPerch("ls"), quotaLine)
		if info, err := os.Stat(notesFolder + "/claude.json"); err != nil || info.Mode().Perm() != 0o600 {
			t.Errorf("the notes are %v, %v", info, err)
		}

		another := strings.ReplaceAll(input, "s1", "s2")
		w.Check(os.Symlink("/dev/full", notesFolder+"/claude.json.tmp"))
		want(rig.Result{Stdout: another}, another, "cat")
		w.Setenv("XDG_STATE_HOME", "/usr/state")
		want(rig.Result{Stdout: another}, another, "cat")
	})
}
