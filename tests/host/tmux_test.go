//go:build linux

package host

import (
	_ "embed"
	"fmt"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"

	"perch/core/host/script"
	"perch/tests/rig"
)

// state is everything that the two must agree on after each command.
const state = "#{session_name}:#{window_index}.#{pane_index} #{window_id}#{window_raw_flags} #{pane_id} " +
	"#{pane_active}#{pane_last} #{pane_left},#{pane_top} #{window_layout}"

// pair is the real tmux and the host, given the same commands.
type pair struct {
	w    *rig.World
	tmux *rig.Tmux
}

func newPair(w *rig.World) pair {
	p := pair{w, w.TmuxProgram(w.Tool("tmux"), "-L", "real", "-f", "/dev/null")}
	p.both("new-session -d -s keep cat ; set -g default-command cat ; set -g automatic-rename off")
	return p
}

// both runs words that hold no quotes, and fails unless the two succeed or fail alike and print the same.
func (p pair) both(line string, more ...string) {
	p.w.T.Helper()
	args := append(strings.Fields(line), more...)
	theirs, ours := p.w.Exec(p.tmux.Command(args...)), p.w.Exec(muxCommand(args...))
	if (theirs.Code == 0) != (ours.Code == 0) || theirs.Stdout != ours.Stdout {
		p.w.T.Fatalf("%s\ntmux: %s\nperch: %s", line, theirs, ours)
	}
}

func (p pair) step(line string) {
	p.w.T.Helper()
	p.both(line, ";", "list-panes", "-a", "-F", state)
}

//go:embed testdata/script.txt
var written string

func TestAWrittenScriptHasTheSameEffectAsInTmux(t *testing.T) {
	rig.Run(t, func(w *rig.World) {
		p := newPair(w)
		for line := range strings.Lines(written) {
			p.step(line)
		}
	})
}

func TestRandomScriptsLeaveTheSameLayoutsAndWindowOrderAsTmux(t *testing.T) {
	rig.Run(t, func(w *rig.World) {
		p := newPair(w)
		for seed := range uint64(3) {
			random := rand.New(rand.NewPCG(seed, 7))
			p.both(fmt.Sprintf("new-session -d -s s%d -x %d -y %d", seed, 90+random.IntN(120), 40+random.IntN(30)))
			for range 80 {
				p.step(randomCommand(random, fmt.Sprint("s", seed, ":")))
			}
			p.both(fmt.Sprint("kill-session -t s", seed))
		}
	})
}

// randomCommand fills in a template: (a|b) is a choice, N a small number, and @ the session.
func randomCommand(random *rand.Rand, session string) string {
	templates := []string{
		"split-window (-h|-v) (|-b) (|-d) -t @", "split-window (-h|-v) (|-b) (|-f) (|-l 1N|-l 3N%) -t @.+N", "split-window (-h|-v) -t @.-",
		"resize-pane (-L|-R|-U|-D) (1|1N) -t @.+N", "resize-pane (-x|-y) (2N|4N%) -t @.+N", "resize-pane -Z -t @.+N",
		"resize-window -x 1NN -y 4N -t @", "select-pane (-L|-R|-U|-D|-l) (|-Z) -t @", "kill-pane -t @.+N ; split-window -t @",
		"swap-pane (-U|-D|-s @.+N) (|-d) (|-Z) -t @", "rotate-window (-U|-D) (|-Z) -t @",
		"(next-layout|previous-layout|select-layout -E|select-layout -o) -t @",
		"(new-window -d|new-window -da|new-window -b) -t @(|N)", "(next-window|previous-window|last-window) -t @",
		"swap-window (|-d) -s @ -t @+N",
	}
	line := templates[random.IntN(len(templates))]
	return regexp.MustCompile(`\(.*?\)|N|@`).ReplaceAllStringFunc(line, func(part string) string {
		choices := strings.Split(strings.Trim(part, "()"), "|")
		return strings.NewReplacer("N", fmt.Sprint(1+random.IntN(5)), "@", session).Replace(choices[random.IntN(len(choices))])
	})
}

func TestTheDefaultKeysAndTheCommandsAreThoseOfTmux(t *testing.T) {
	rig.Run(t, func(w *rig.World) {
		p := newPair(w)
		bindings := func(listing string) (all []string) {
			lines, err := script.Parse(listing, func(string) string { return "" })
			w.Check(err)
			for _, line := range lines {
				all = append(all, strings.Join(line, "\x00"))
			}
			return slices.Sorted(slices.Values(all))
		}
		if theirs, ours := bindings(p.tmux.Run("list-keys")), bindings(mux(w, "list-keys")); len(theirs) < 200 || !slices.Equal(theirs, ours) {
			t.Errorf("tmux binds\n%q\nand perch\n%q", theirs, ours)
		}
		supported := strings.Split(mux(w, "list-commands"), "\n")
		for _, line := range strings.Split(p.tmux.Run("list-commands"), "\n") {
			if name, _, _ := strings.Cut(line, " "); !slices.Contains(supported, line) {
				w.Fails(muxCommand(name), 2, name+" is not supported")
			}
		}
	})
}
