//go:build linux

package hostile

import (
	"io/fs"
	"os"
	"regexp"
	"strings"
	"testing"
)

var (
	// careless matches a call that can block on a FIFO or read without bound. core/sys/files has those that cannot.
	careless = regexp.MustCompile(`\b(os\.(Open|OpenFile|Create|ReadFile|WriteFile)|(unix|syscall|sql)\.Open|flock\.New|toml\.DecodeFile|io\.ReadAll)\(.*`)
	careful  = regexp.MustCompile(`O_NONBLOCK|O_EXCL|LimitReader|NewSectionReader|"/proc/`)
	notRun   = regexp.MustCompile(`^(tests|packaging)/|test/|testdata/|_test\.go$|_windows\.go$`)
)

// excused gives the reason why each of these may be careless.
var excused = map[string]string{
	"core/sys/proc/":                 "the kernel's files",
	"core/host/cmd_buffer.go":        "a file that the person names, which may be a pipe",
	"core/harness/opencode/store.go": "looked at first",
	"launchers/mac_terminals.go":     "written in a new private folder",
}

func TestEveryOpenIsSafeFromAFIFOAndEveryReadIsBounded(t *testing.T) {
	root, used := os.DirFS("../.."), map[string]bool{}
	err := fs.WalkDir(root, ".", func(path string, _ fs.DirEntry, err error) error {
		if err != nil || !strings.HasSuffix(path, ".go") || notRun.MatchString(path) {
			return err
		}
		source, err := fs.ReadFile(root, path)
		for _, call := range careless.FindAllString(string(source), -1) {
			safe := careful.MatchString(call)
			for prefix := range excused {
				if !safe && strings.HasPrefix(path, prefix) {
					safe, used[prefix] = true, true
				}
			}
			if !safe {
				t.Errorf("%s: %s", path, call)
			}
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	for prefix := range excused {
		if !used[prefix] {
			t.Errorf("%s needs no excuse", prefix)
		}
	}
}
