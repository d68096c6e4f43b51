//go:build linux

package multiplexers

import (
	"fmt"
	"math/rand/v2"
	"regexp"
	"strings"
	"testing"

	"perch/core/agent"
	"perch/core/sys/proc"
	"perch/core/term/grid"
	"perch/tests/rig"
	"perch/tests/rig/model"
)

var styling = regexp.MustCompile("\x1b\\[[0-9;]+m")

// trimmed drops the blanks that only colour would show.
func trimmed(screen string) string {
	return strings.TrimRight(regexp.MustCompile(` +\n`).ReplaceAllString(screen+"\n", "\n"), "\n")
}

func TestPeekPrintsAPaneWithItsColoursAndNothingElse(t *testing.T) {
	rig.Run(t, func(w *rig.World) {
		// This tmux puts links in its captures.
		pane := w.TmuxProgram(w.Tool("tmux")).NewSession("work")
		api := w.ClaudeIn(pane, rig.Launch{Dir: w.Project("api"), Env: []string{"FORCE_HYPERLINK=1"}})
		api.Say("do:say 日本語 [the docs](http://localhost/docs)")
		api.AwaitStatus("idle")
		w.Eventually("a link on the screen", func() bool {
			return strings.Contains(pane.Tmux.Run("capture-pane", "-p", "-e", "-t", pane.ID), "\x1b]8;")
		})
		id := listed(w, api.PID, "tmux", "work:"+pane.ID)

		w.Eventually("the preview to equal the pane", func() bool {
			return trimmed(perch(w, "peek", "--plain", id)) == trimmed(pane.Screen())
		})
		styled := perch(w, "peek", id)
		if !strings.Contains(styled, "38;") || strings.ContainsAny(styling.ReplaceAllString(styled, ""), "\x1b\a\r") {
			t.Errorf("want colours and no other escape: %q", styled)
		}
		cmd := rig.PerchCommand("peek", id)
		cmd.Env = []string{"NO_COLOR=1"}
		if plain := w.Exec(cmd).Stdout; !strings.Contains(plain, "日本語") || strings.Contains(plain, "\x1b") {
			t.Errorf("with NO_COLOR: %q", plain)
		}
		equal(w, "the size", pane.Format("#{pane_width}x#{pane_height}"), "120x40")
	})
}

func TestPeekReplaysABackgroundJobAtItsOwnSize(t *testing.T) {
	rig.Run(t, func(w *rig.World) {
		launch := rig.Launch{Dir: w.Project("api"), Config: rig.Home + "/work-account"}
		job := w.ClaudeJob(launch, "do:ask")
		row := w.Watch("--all").Await(rig.Job(job), rig.State(agent.Waiting))
		id, tty := string(row.ID), subject(w, row.PID).Process.TTY
		size := func() string {
			columns, rows, err := proc.TerminalSize(tty)
			w.Check(err)
			return fmt.Sprint(columns, "x", rows)
		}
		before := size()
		w.Eventually("the question in the preview", func() bool { return strings.Contains(perch(w, "peek", id), model.Question) })
		equal(w, "the size", size(), before)

		pane := w.Tmux().NewSession("desk")
		w.ClaudeAttach(pane, launch, job)
		w.Eventually("the job to take the pane's size", func() bool { return size() == "120x40" })
		w.Eventually("the preview to equal the pane", func() bool {
			return trimmed(perch(w, "peek", "--plain", id)) == trimmed(pane.Screen())
		})
		equal(w, "the size", size(), "120x40")

		w.Exec(w.ClaudeCommand(launch, "stop", job))
		w.Eventually("the worker to end", func() bool { return !rig.Alive(row.PID) })
		w.Fails(rig.PerchCommand("peek", id), 1, "not running")
		equal(w, "the worker after a peek", w.ClaudeListing(launch.Config)[0].PID, 0)
	})
}

// inTmux returns what the pinned tmux makes of some output, and where that leaves its cursor.
func inTmux(w *rig.World, columns, rows int, output string) (capture, cursor string) {
	w.T.Helper()
	server, file := w.TmuxProgram(w.Tool("tmux")), w.T.TempDir()+"/output"
	w.WriteFile(file, output+"\x1b]2;drawn\a")
	pane := &rig.Pane{Tmux: server, ID: server.Run("new-session", "-d", "-P", "-F", "#{pane_id}",
		"-x", fmt.Sprint(columns), "-y", fmt.Sprint(rows), "stty raw -echo; cat '"+file+"'; exec sleep 600")}
	w.Eventually("tmux to draw it", func() bool { return pane.Format("#{pane_title}") == "drawn" })
	place := fmt.Sprintf("#{?#{==:#{cursor_x},%d},%d,#{cursor_x}} #{cursor_y}", columns, columns-1)
	cursor, capture, _ = strings.Cut(server.Run("display", "-p", "-t", pane.ID, place, ";", "capture-pane", "-peN", "-t", pane.ID), "\n")
	return capture, cursor
}

func wantAsInTmux(w *rig.World, columns, rows int, output string) {
	w.T.Helper()
	screen := grid.New(columns, rows)
	_, _ = screen.Write([]byte(output))
	capture, cursor := inTmux(w, columns, rows, output)
	if got, want := screen.Styled(), grid.FromCapture(capture).Styled(); got != want || fmt.Sprint(screen.Cursor()) != cursor {
		w.T.Errorf("%q\n   gives %q at %s\nand tmux %q at %s", output, got, fmt.Sprint(screen.Cursor()), want, cursor)
	}
}

func TestTheScreenModelDrawsClaudeCodeAsTmuxDoes(t *testing.T) {
	rig.Run(t, func(w *rig.World) {
		term := w.OnPty(rig.Shell())
		api := claudeIn(w, term, "api")
		api.Say("do:say 日本語 👨‍👩‍👧 🇩🇪 Über **bold** `code`")
		api.AwaitStatus("idle")
		wantAsInTmux(w, 120, 40, term.Stdout())
		api.Say("do:bash")
		api.AwaitScreen("proceed?")
		wantAsInTmux(w, 120, 40, term.Stdout())
	})
}

func TestTheScreenModelDrawsRandomOutputAsTmuxDoes(t *testing.T) {
	rig.Run(t, func(w *rig.World) {
		// Left out are the cases where tmux departs from xterm: inserting across a wrap, inserting or deleting rows
		// outside the scroll region, and a region that ends at row 0.
		pieces := strings.Fields("a bc defgh ijklmnopqrs é ─ ^M ^D ^E ^7 ^8 ^[?1049h ^[?1049l ^[#G^[4hin^[4l ^[K ^[1K ^[2K ^[J ^[1J " +
			"^[#A ^[#B ^[#C ^[#D ^[#E ^[#F ^[#G ^[#d ^[#;#H ^[#;4r ^[2;5r ^[r ^[#@ ^[#P ^[#X ^[r^[#d^[#L ^[2;5r^[3d^[#L ^[r^[#d^[#M ^[2;5r^[3d^[#M ^[#S ^[#T ^[3#m ^[1m ^[38;5;20#m ^[m")
		pieces = append(pieces, "\r", "\n", "\r\n", "text", "more-text")
		random := rand.New(rand.NewPCG(1, 2))
		for range 60 {
			var output strings.Builder
			for range 40 {
				output.WriteString(strings.Map(func(r rune) rune {
					switch r {
					case '^':
						return '\x1b'
					case '#':
						return '0' + random.Int32N(8)
					}
					return r
				}, pieces[random.IntN(len(pieces))]))
			}
			wantAsInTmux(w, 12, 6, output.String())
		}
	})
}
