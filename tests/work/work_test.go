//go:build linux

// Package work_test tells what real agents did: their receipts, their diffs and their overlaps.
package work_test

import (
	"encoding/json"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"perch/core/agent"
	"perch/tests/rig"
)

func receipt(words string) rig.Match {
	return rig.Match{Words: "the receipt " + words, Holds: func(a agent.Agent) bool { return a.Receipt.String() == words }}
}

func overlapping(other agent.ID, files ...string) rig.Match {
	return rig.Match{Words: fmt.Sprint("an overlap with ", other, " in ", files), Holds: func(a agent.Agent) bool {
		return len(a.Overlaps) == 1 && a.Overlaps[0].Agent == other && slices.Equal(a.Overlaps[0].Files, files)
	}}
}

// commit makes the folder's files those that later changes are told from.
func commit(w *rig.World, dir string) {
	w.Must("git", "-C", dir, "add", "-A")
	w.Must("git", "-C", dir, "-c", "user.name=rig", "-c", "user.email=rig@example.invalid", "commit", "-qm", "more")
}

// gitsReceipt words what has changed since the last commit, as git counts it.
func gitsReceipt(w *rig.World, dir string) string {
	w.Must("git", "-C", dir, "add", "-A")
	var r agent.Receipt
	for line := range strings.Lines(w.Must("git", "-C", dir, "diff", "--cached", "--numstat")) {
		var added, removed int
		_, err := fmt.Sscan(line, &added, &removed)
		w.Check(err)
		r.Files++
		r.Added += added
		r.Removed += removed
	}
	return r.String()
}

// wantPatchOf checks that a patch leads from that revision to the folder's files as they are.
func wantPatchOf(w *rig.World, dir, revision, patch string) {
	w.T.Helper()
	clone := filepath.Join(w.T.TempDir(), "clone")
	w.Must("git", "clone", "-q", dir, clone)
	w.Must("git", "-C", clone, "checkout", "-q", revision)
	w.Exits(rig.Cmd{Argv: []string{"git", "apply"}, Dir: clone, Stdin: patch}, 0)
	if left := w.Exec(rig.Command("diff", "-ru", "--exclude=.git", clone, dir)); left.Code != 0 {
		w.T.Errorf("the patch\n%s\nleaves\n%s", patch, left.Stdout)
	}
}

// tool is a call of Claude Code's, from its name and then the names and values of its input.
func tool(name string, fields ...string) string {
	input := map[string]string{}
	for pair := range slices.Chunk(fields, 2) {
		input[pair[0]] = pair[1]
	}
	encoded, _ := json.Marshal(input)
	return name + " " + string(encoded)
}

func tools(calls ...string) string { return "do:tools " + strings.Join(calls, " &&& ") }

func TestClaudeCodesReceiptDiffAndOverlap(t *testing.T) {
	rig.Run(t, func(w *rig.World) {
		dir := w.Project("api")
		// Claude Code records no more than hunks of a large file, and those without their tabs.
		var large strings.Builder
		for i := range 900 {
			fmt.Fprintf(&large, "\tline %d of many\n", i)
		}
		for name, content := range map[string]string{
			"large": large.String(), "dos": "a\r\n\tb\r\nc", "sub": "\ta\r\n\tb\r\n", "whole": "a\nb\n",
			"n.ipynb": `{"cells":[{"cell_type":"code","id":"c","metadata":{},"source":"x","outputs":[]}],"metadata":{},"nbformat":4,"nbformat_minor":5}`,
		} {
			w.WriteFile(filepath.Join(dir, name), content)
		}
		commit(w, dir)
		read := func(name string) string { return tool("Read", "file_path", dir+"/"+name) }
		write := func(name, content string) string { return tool("Write", "file_path", dir+"/"+name, "content", content) }
		edit := func(name, old, replacement string) string {
			return tool("Edit", "file_path", dir+"/"+name, "old_string", old, "new_string", replacement)
		}
		// The mock takes a message's calls from its prompt. One that is an argument is not cut into a quoted paste.
		start := func(name, dir, prompt string) {
			pane := w.Tmux().NewSession(name)
			w.WriteFile("/tmp/"+name, w.ClaudeCommand(rig.Launch{Dir: dir}, "--allowedTools=Bash,Edit,Write,NotebookEdit", prompt).ShellLine())
			pane.Type("sh /tmp/" + name + rig.Enter)
		}
		w.WriteFile(rig.Bin+"/gh", "#!/bin/sh\n[ \"$2\" = create ] && echo https://github.com/acme/api/pull/42\n")
		w.WriteFile(rig.Home+"/.config/perch/config.toml", "[[remote]]\nname = 'self'\ncommand = ['env']\n")
		w.Daemon()
		list := w.Watch("--all")
		here := rig.Match{Words: "on this machine", Holds: func(a agent.Agent) bool { return !a.Remote() }}

		start("first", dir, tools(
			read("large"), read("dos"), read("a.txt"), read("n.ipynb"),
			edit("large", "line 500 of", "line 500\n\t\tand more of"), edit("large", "and more", "and less"), edit("large", "line 7 of", "line seven of"),
			edit("dos", "c", "c\n\td"), edit("dos", "not there", "refused"),
			edit("a.txt", "hello", "bye"), edit("a.txt", "bye", "hello"),
			write("new file", "one\ntwo"), tool("NotebookEdit", "notebook_path", dir+"/n.ipynb", "cell_id", "c", "new_source", "y"),
			tool("Bash", "command", "gh pr create"), tool("Bash", "command", "exit 3"),
			tool("Agent", "description", "help", "prompt", tools(
				read("sub"), read("whole"), edit("sub", "b", "b \n\tc"), write("whole", "a\nz \n"), write("third", "3\n"), tool("Bash", "command", "exit 4"),
				`Read {"file_path":"`+dir+`/large","offset":800,"limit":9}`, edit("large", "line 803 of", "line 803, one of"),
			)),
		))
		const words = "7 files  +26 −6 · 2 failed commands · PR 42"
		first := list.Await(here, rig.State(agent.Done), receipt(words))
		if counted := gitsReceipt(w, dir); !strings.HasPrefix(words, counted+" ·") {
			t.Errorf("git counts %s", counted)
		}
		patch := w.Exits(rig.PerchCommand("diff", string(first.ID)), 0, "3 shell commands").Stdout
		wantPatchOf(w, dir, "HEAD", patch)

		list.Await(rig.ID(first.ID+"@self"), receipt(words))
		if far := w.Exits(rig.PerchCommand("diff", string(first.ID)+"@self"), 0).Stdout; far != patch {
			t.Errorf("from another machine it is\n%s", far)
		}
		paged := w.OnPty(rig.Command("sh", "-c", `PAGER='grep -a seven | cat -v' perch diff "$0"; read line`, string(first.ID)))
		w.AwaitScreen(paged, "^[[32m+")

		commit(w, dir)
		w.MustPerch("send", string(first.ID), tools(edit("dos", "a", "A")))
		list.Await(rig.ID(first.ID), rig.State(agent.Done), receipt("1 file  +1 −1"))
		wantPatchOf(w, dir, "HEAD", w.Exits(rig.PerchCommand("diff", string(first.ID)), 0).Stdout)
		wantPatchOf(w, dir, "HEAD~", w.Exits(rig.PerchCommand("diff", string(first.ID), "--all"), 0).Stdout)

		// The second reaches the checkout through a link, and also changes a worktree of it.
		w.Must("ln", "-s", dir, rig.Home+"/link")
		w.Must("git", "-C", dir, "worktree", "add", "-q", rig.Home+"/tree")
		dir = rig.Home
		start("second", dir, tools(read("link/dos"), read("tree/sub"), edit("link/dos", "A", "theirs"), edit("tree/sub", "c", "C")))
		second := list.Await(here, receipt("2 files  +2 −2"), overlapping(first.ID, first.Cwd+"/dos"))
		list.Await(rig.ID(first.ID), overlapping(second.ID, first.Cwd+"/dos"))
		if own := w.MustPerch("diff", string(first.ID), "--all"); strings.Contains(own, "theirs") {
			t.Errorf("the first has\n%s", own)
		}
		w.MustPerch("stop", string(second.ID))
		list.AwaitNone(overlapping(second.ID, first.Cwd+"/dos"))
	})
}
