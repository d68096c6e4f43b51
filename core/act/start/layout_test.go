package start

import (
	"os"
	"path/filepath"
	"reflect"
	"testing"

	"perch/core/sys/fuzztest"
)

func TestVersionOneOfALayoutReadsWhole(t *testing.T) {
	home := t.TempDir()
	api, web := filepath.Join(home, "api"), filepath.Join(home, "api", "web")
	if err := os.MkdirAll(web, 0o700); err != nil {
		t.Fatal(err)
	}
	want := layout{name: "café", rows: true, ratio: 0.6, focus: 1, panes: []layoutPane{
		{argv: []string{"claude", "--model", "opus"}, dir: api, env: []string{"PORT=8080"}},
		{script: "npm run dev", dir: web, env: []string{"PORT=8080", "DEBUG=app:*"}},
		{dir: api, env: []string{"PORT=8080"}},
	}}
	if got, err := (Launcher{Home: home}).readLayout("testdata/version-1.toml"); err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v, %v", got, err)
	}
}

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
