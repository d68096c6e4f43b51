package gemini

import (
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"perch/core/harness"
	"perch/core/term/grid"
)

// cosmetics are changes that a release might make to a styled screen, with no change of meaning.
var cosmetics = []func(screen string) string{
	strings.NewReplacer("esc to cancel", "Esc to stop", "Esc to cancel", "esc: close", "Enter to select", "enter: choose").Replace,
	strings.NewReplacer("Allow once", "Allow Once", "Answer Questions", "ANSWER QUESTIONS", "No, suggest changes", "No, tell me why").Replace,
	strings.NewReplacer("? for shortcuts", "Help: ?", "Shift+Tab to accept edits", "Manual approval", "no sandbox", "unconfined").Replace,
	strings.NewReplacer("Thinking...", "Working", "Allow execution of", "Run this with").Replace,
	func(screen string) string {
		// With no colours, only its words tell a placeholder from a draft.
		if !strings.Contains(screen, "\x1b[38;") {
			return screen
		}
		return strings.ReplaceAll(screen, "Type your message or @path/to/file", "Ask anything")
	},
	func(screen string) string {
		return regexp.MustCompile(`(?m)^((\x1b\[[\d;]*m)*)─+.*\n`).ReplaceAllString(screen, "$1")
	},
	func(screen string) string {
		return regexp.MustCompile(`(?m)^.*workspace \(/directory\)`).ReplaceAllString(screen, "────────────\n$0")
	},
	func(screen string) string { return regexp.MustCompile(`(?m)^`).ReplaceAllString(screen, "  ") },
}

func meaning(v harness.View) string {
	p := v.Prompt
	return fmt.Sprintf("%d %+v %s %q %v %v %v %s", v.Shows, v.Box, p.Need, p.Subject, p.Command, p.Queued, p.Partial, describeOptions(p))
}

func TestCosmeticChangesAlterNothing(t *testing.T) {
	paths, err := filepath.Glob("testdata/*.ansi")
	if err != nil || len(paths) == 0 {
		t.Fatal("no captures: ", err)
	}
	random := rand.New(rand.NewPCG(1, 2))
	for _, path := range paths {
		name := filepath.Base(path)
		// These have the program's words in text of their own.
		if strings.HasPrefix(name, "forged") {
			continue
		}
		original, changes := capture(t, name), cosmetics
		// A screen reader's view is never indented, and has no rules.
		if strings.HasPrefix(name, "reader") {
			changes = cosmetics[:5]
		}
		for range 8 {
			screen := original
			for _, change := range changes {
				if random.IntN(2) == 0 {
					screen = change(screen)
				}
			}
			if got, want := meaning(view(screen)), meaning(view(original)); got != want {
				t.Errorf("%s:\n got %s\nwant %s\n%s", name, got, want, strings.TrimSpace(grid.FromCapture(screen).Text()))
				break
			}
		}
	}
}
