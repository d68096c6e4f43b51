package git

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"
)

func TestAWorktreeGoesByItsRepositorysName(t *testing.T) {
	root := t.TempDir()
	for _, args := range [][]string{
		{"init", "-b", "main", "api"},
		{"-C", "api", "-c", "user.name=test", "-c", "user.email=test@example.com", "commit", "--allow-empty", "-m", "start"},
		{"-C", "api", "worktree", "add", "-b", "fix/login", "../elsewhere"},
	} {
		git := exec.Command("git", args...)
		git.Dir, git.Env = root, []string{"HOME=" + root, "PATH=" + os.Getenv("PATH")}
		if out, err := git.CombinedOutput(); err != nil {
			t.Fatalf("%v: %s", err, out)
		}
	}
	for dir, want := range map[string]Info{
		"api/deep/inside": {"api", "main"},
		"elsewhere":       {"api", "fix/login"},
		".":               {},
	} {
		if got := Find(filepath.Join(root, dir)); got != want {
			t.Errorf("%s: got %+v, want %+v", dir, got, want)
		}
	}
}
