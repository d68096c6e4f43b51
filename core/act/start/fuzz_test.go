package start

import (
	"path/filepath"
	"testing"

	"perch/core/sys/fuzztest"
)

func FuzzLayout(f *testing.F) {
	fuzztest.Seed(f, fuzztest.Files(f, "testdata/*.toml")...)
	fuzztest.Seed(f, "[[pane]]\nfocus = true\n[[pane]]\nfocus = true", "ratio = 0.9\n[env]\n'A=B' = 1\n[pane]")
	home := f.TempDir()
	path := filepath.Join(home, "layout.toml")
	fuzztest.Write(f, filepath.Join(home, "api", "web", "file"), "")
	f.Fuzz(func(t *testing.T, content string) {
		fuzztest.Write(t, path, content)
		l, err := Launcher{Home: home}.readLayout(path)
		if err != nil {
			return
		}
		fuzztest.Plain(t, l.name)
		var whole float64
		for i, pane := range l.panes {
			if whole += l.share(i); l.share(i) <= 0 || !filepath.IsAbs(pane.dir) || pane.command(nil)[0] == "" {
				t.Errorf("pane %d of %+v", i, l)
			}
		}
		if l.focus >= len(l.panes) || len(l.panes) > mostPanes || whole < 0.999 || whole > 1.001 {
			t.Errorf("%+v", l)
		}
	})
}
