package git

import (
	"path/filepath"
	"strings"
	"testing"

	"perch/core/sys/fuzztest"
)

func FuzzFind(f *testing.F) {
	for _, head := range []string{"ref: refs/heads/main\n", "ref: refs/heads/fix/日本\r\n", "ref: refs/heads/.invalid\n", "ref: refs/tags/v1\n", "454ac11d0c6b16\n"} {
		f.Add(head, "../..\n")
	}
	top := f.TempDir()
	gitDir := filepath.Join(top, "api", ".git", "worktrees", "fix")
	fuzztest.Write(f, filepath.Join(top, "fix", ".git"), "gitdir: "+gitDir+"\n")
	f.Fuzz(func(t *testing.T, head, common string) {
		fuzztest.Write(t, filepath.Join(gitDir, "HEAD"), head)
		fuzztest.Write(t, filepath.Join(gitDir, "commondir"), common)
		info := Find(filepath.Join(top, "fix"))
		if info.Branch != "" && !strings.HasPrefix(strings.TrimSpace(head), "ref: refs/heads/"+info.Branch) || strings.Contains(info.Name+info.Branch, "\n") {
			t.Errorf("%+v", info)
		}
		if common == "../..\n" && info.Name != "api" {
			t.Errorf("HEAD changed the name to %q", info.Name)
		}
	})
}
