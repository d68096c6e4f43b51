//go:build linux

// Package steering_test holds the stories of typing into agents, and of not doing so.
package steering_test

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"perch/core/agent"
	"perch/core/mux/tuios/tuiostest"
	"perch/tests/rig"
)

func TestMain(m *testing.M) {
	tuiostest.Main()
	m.Run()
}

// tap records every byte that a program writes to the terminals that it holds, from its system calls.
type tap struct {
	w    *rig.World
	file string
	// flush returns once the program has delivered what it was given.
	flush  func()
	server *rig.Process
}

// tapped returns a command that runs argv under the tap. The programs that it starts are not traced.
func tapped(w *rig.World, argv ...string) (rig.Cmd, *tap) {
	t := &tap{w: w, file: filepath.Join(w.T.TempDir(), "writes"), flush: func() {}}
	trace := []string{"strace", "-f", "-b", "execve", "-qq", "-y", "-xx", "-s", "1000000", "-e", "trace=write,writev", "-e", "signal=none", "-o", t.file}
	return rig.Command(slices.Concat(trace, argv)...), t
}

var (
	// The name of a terminal's far end, "ptmx", as strace spells it.
	toTerminal = `\x70\x74\x6d\x78>`
	quoted     = regexp.MustCompile(`"(\\x[0-9a-f]{2})+"`)
)

func (t *tap) all() string {
	t.flush()
	log, err := os.ReadFile(t.file)
	t.w.Check(err)
	var input strings.Builder
	for line := range strings.Lines(string(log)) {
		if strings.Contains(line, toTerminal) {
			for _, piece := range quoted.FindAllString(line, -1) {
				bytes, _ := strconv.Unquote(piece)
				input.WriteString(bytes)
			}
		}
	}
	return input.String()
}

// tmuxReplies are what tmux itself writes, in answer to a program's questions.
var tmuxReplies = regexp.MustCompile(`\x1b\[[?>][0-9;]*(c|\$y)|\x1bP>\|tmux[^\x1b]*\x1b\\|\x1b\[[0-9;]+[Rt]`)

// during returns what reached any terminal while do ran.
func (t *tap) during(do func()) string {
	before := len(t.all())
	do()
	return tmuxReplies.ReplaceAllString(t.all()[before:], "")
}

// refuses runs a perch command that has to be refused for that reason, with no byte typed anywhere.
func (t *tap) refuses(reason string, args ...string) {
	t.w.T.Helper()
	t.refusesCommand(reason, rig.PerchCommand(args...))
}

func (t *tap) refusesCommand(reason string, c rig.Cmd) {
	t.w.T.Helper()
	var result rig.Result
	if typed := t.during(func() { result = t.w.Exec(c) }); result.Code != 3 || !strings.Contains(result.Stderr, reason) || typed != "" {
		t.w.T.Fatalf("%v: want a refusal with %q and nothing typed; typed %q, %v", c, reason, typed, result)
	}
}

// types runs a perch command that has to succeed by typing exactly that.
func (t *tap) types(want string, args ...string) {
	t.w.T.Helper()
	if typed := t.during(func() { t.w.MustPerch(args...) }); typed != want {
		t.w.T.Fatalf("perch %q typed %q, want %q", args, typed, want)
	}
}

// tappedTmux starts the default tmux server under a tap.
func tappedTmux(w *rig.World) *tap {
	command, t := tapped(w, w.Tmux().Command("-D").Argv...)
	t.server = w.Start(command)
	w.Eventually("the tmux server", func() bool { return w.Exec(w.Tmux().Command("-N", "show-options", "-s")).Code == 0 })
	t.flush = func() { w.Tmux().Run("show-options", "-s") }
	return t
}

const (
	// probe comes before each answer, and submit is the key that Claude Code's prompts ignore.
	probe  = rig.Down + rig.Up
	submit = "\x1b[13;9u"
)

func pasted(text string) string { return "\x1b[200~" + text + "\x1b[201~" }

func idOf(w *rig.World, c *rig.Claude) string { return string(w.AwaitRow(rig.PID(c.PID)).ID) }

// answering is the command that chooses the options whose labels start with those words.
func answering(w *rig.World, id string, prompt agent.Prompt, labels ...string) []string {
	w.T.Helper()
	var numbers []string
	for _, label := range labels {
		i := slices.IndexFunc(prompt.Options, func(o agent.Option) bool { return strings.HasPrefix(o.Label, label) })
		if i < 0 {
			w.T.Fatalf("no option %q in %+v", label, prompt)
		}
		numbers = append(numbers, strconv.Itoa(prompt.Options[i].Number))
	}
	return []string{"answer", id, strings.Join(numbers, ","), "--fingerprint", prompt.Fingerprint}
}

func withText(answer []string, text string) []string { return append(answer, "--text", text) }

// exists looks in the project that every story calls api.
func exists(name string) bool { return rig.Exists(rig.Home, "api", name) }

func awaitFile(w *rig.World, name string) {
	w.T.Helper()
	w.Eventually(name+" to be made", func() bool { return exists(name) })
}

// awaitRecorded waits for text in a session's transcript, as JSON spells it.
func awaitRecorded(w *rig.World, c *rig.Claude, text string) {
	w.T.Helper()
	w.Eventually("the transcript to hold "+text, func() bool {
		paths, _ := filepath.Glob(filepath.Join(rig.Home, ".claude/projects/*", c.Entry().SessionID+".jsonl"))
		return slices.ContainsFunc(paths, func(path string) bool {
			content, _ := os.ReadFile(path)
			return strings.Contains(string(content), text)
		})
	})
	c.AwaitStatus("idle")
}
