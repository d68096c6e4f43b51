package rig

import (
	"encoding/json"
	"fmt"
	"strings"

	"perch/core/agent"
)

// Calls is a prompt that has the model make tool calls at once. It takes the name of each, and then its input.
func Calls(namesAndInputs ...any) string {
	var calls []string
	for i := 0; i < len(namesAndInputs); i += 2 {
		input, isScript := namesAndInputs[i+1].(string)
		if !isScript {
			encoded, _ := json.Marshal(namesAndInputs[i+1]) // it is a map of plain values
			input = string(encoded)
		}
		calls = append(calls, fmt.Sprint(namesAndInputs[i], " ", input))
	}
	return "do:tools " + strings.Join(calls, " &&& ")
}

// Baseline is a folder's files at one time, as git has them. The repository is elsewhere, so an agent sees none.
type Baseline struct {
	w               *World
	dir, repository string
	tree            string
}

// Baseline notes the files that are in a folder now.
func (w *World) Baseline(dir string) Baseline {
	w.T.Helper()
	b := Baseline{w: w, dir: dir, repository: w.T.TempDir()}
	b.git("", "init", "-q")
	b.tree = b.now()
	return b
}

func (b Baseline) git(stdin string, args ...string) string {
	b.w.T.Helper()
	argv := append([]string{"git", "--git-dir", b.repository, "--work-tree", b.dir}, args...)
	return strings.TrimSpace(b.w.Exits(Cmd{Argv: argv, Dir: b.dir, Stdin: stdin}, 0).Stdout)
}

func (b Baseline) now() string {
	b.git("", "add", "-A")
	return b.git("", "write-tree")
}

// WantCounts checks a receipt's files and lines against what git counts since then.
func (b Baseline) WantCounts(got agent.Receipt) {
	b.w.T.Helper()
	var want agent.Receipt
	for line := range strings.Lines(b.git("", "diff", "--numstat", b.tree, b.now())) {
		var added, removed int
		_, err := fmt.Sscan(line, &added, &removed)
		b.w.Check(err)
		want.Files++
		want.Added += added
		want.Removed += removed
	}
	if got.Files != want.Files || got.Added != want.Added || got.Removed != want.Removed {
		b.w.T.Fatalf("the receipt is %s, and git counts %s", got, want)
	}
}

// WantPatch checks that a patch leads from then to the files as they are.
func (b Baseline) WantPatch(patch string) {
	b.w.T.Helper()
	b.w.OnFailure("the patch", func() string { return patch })
	want := b.now()
	b.git("", "read-tree", b.tree)
	b.git(patch, "apply", "--cached")
	if left := b.git("", "diff", b.git("", "write-tree"), want); left != "" {
		b.w.T.Fatalf("the patch leaves\n%s", left)
	}
}

// Receipt matches a row whose receipt has these words.
func Receipt(words string) Match {
	return Match{"the receipt " + words, func(a agent.Agent) bool { return a.Receipt.String() == words }}
}
