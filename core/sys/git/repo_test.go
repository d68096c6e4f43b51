package git

import (
	"path/filepath"
	"testing"

	"perch/core/sys/fuzztest"
)

func TestAWorktreeGoesByItsRepositorysName(t *testing.T) {
	root := t.TempDir()
	// What `git init -b main api` and `git worktree add -b fix/login ../elsewhere` leave.
	for path, content := range map[string]string{
		"api/.git/HEAD":                          "ref: refs/heads/main\n",
		"api/.git/worktrees/elsewhere/HEAD":      "ref: refs/heads/fix/login\n",
		"api/.git/worktrees/elsewhere/commondir": "../..\n",
		"elsewhere/.git":                         "gitdir: " + filepath.Join(root, "api/.git/worktrees/elsewhere") + "\n",
	} {
		fuzztest.Write(t, filepath.Join(root, path), content)
	}
	for dir, want := range map[string]Info{
		"api/deep/inside": {Name: "api", Branch: "main", Head: filepath.Join(root, "api/.git/HEAD"), Top: filepath.Join(root, "api")},
		"elsewhere":       {Name: "api", Branch: "fix/login", Head: filepath.Join(root, "api/.git/worktrees/elsewhere/HEAD"), Top: filepath.Join(root, "elsewhere")},
		".":               {},
	} {
		if got := Find(filepath.Join(root, dir)); got != want {
			t.Errorf("%s: got %+v, want %+v", dir, got, want)
		}
	}
}
