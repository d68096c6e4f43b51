package start

import (
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"

	"perch/core/sys/fuzztest"
)

func TestVersionOneOfALayoutReadsWhole(t *testing.T) {
	home, _ := filepath.EvalSymlinks(t.TempDir())
	api, web := filepath.Join(home, "api"), filepath.Join(home, "api", "web")
	if err := os.MkdirAll(web, 0o700); err != nil {
		t.Fatal(err)
	}
	want := layout{name: "café", rows: true, ratio: 0.6, panes: []layoutPane{
		{argv: []string{"claude", "--model", "opus"}, dir: api, env: []string{"PORT=8080"}},
		{script: "npm run dev", dir: web, env: []string{"PORT=8080", "DEBUG=app:*"}, focus: true},
		{dir: api, env: []string{"PORT=8080"}},
	}}
	if got, err := (Launcher{Home: home}).readLayout("testdata/version-1.toml"); err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v, %v", got, err)
	}
}

// read returns what a file's content describes, and the warnings.
func read(t *testing.T, content string) (got layout, warnings string, err error) {
	path := filepath.Join(t.TempDir(), "dev.toml")
	fuzztest.Write(t, path, content)
	got, err = Launcher{Warn: func(message string) { warnings += message + "\n" }}.readLayout(path)
	return got, warnings, err
}

func TestVariablesAndCommandsArriveAsTyped(t *testing.T) {
	for _, typed := range []string{"3.10", "ON", "TRUE", "No", "007", "1_000", "1e3", "0x1F", "+1", "1.2.3", "2026-01-02", "2026-01-02 03:04:05", "07:30"} {
		got, _, err := read(t, strings.ReplaceAll("name = @\n[env]\nA = @ # a\n[[pane]]\ncommand = ['x', @]\nenv = {B = @}\n[[pane]]\ncommand = @", "@", typed))
		if err != nil {
			t.Fatal(err)
		}
		if got.name != typed || got.panes[0].argv[1] != typed || got.panes[1].script != typed || !slices.Equal(got.panes[0].env, []string{"A=" + typed, "B=" + typed}) {
			t.Errorf("%s became %+v", typed, got)
		}
	}
}

func TestAByteThatIsNotUTF8CostsALayoutOnlyWhatHoldsIt(t *testing.T) {
	got, warnings, err := read(t, "# caf\xe9\nname = 'caf\xe9'\n[[pane]]\ndir = 'caf\xe9'\n[[pane]]\n[[pane]]\ncommand = 'echo 日本' # \xe9\nfocus = true")
	if err != nil || got.name != "dev" || len(got.panes) != 2 || got.focus() != 1 || got.panes[1].script != "echo 日本" {
		t.Errorf("got %+v, %v", got, err)
	}
	if !regexp.MustCompile(`^.*:1: .*not UTF-8;.*\n.*:2: .*skipped.*\n.*:4: .*skipped.*\n.*:7: .*not UTF-8;.*\n$`).MatchString(warnings) {
		t.Errorf("the warnings are %q", warnings)
	}
	for _, everyPane := range []string{"\ndir = 'caf\xe9'\n[[pane]]", "[env]\nA = '\xe9'\n[[pane]]", "\n[env]\xa0\nA = 'b'\n[[pane]]", "[[pane]]\ncommand = '\xe9'"} {
		if _, _, err := read(t, everyPane); err == nil || !strings.Contains(err.Error(), "dev.toml:2: this line is not UTF-8") {
			t.Errorf("%q gives %v", everyPane, err)
		}
	}
}

func TestATitleIsNotCutWithoutAWord(t *testing.T) {
	got, warnings, err := read(t, "name = '"+strings.Repeat("a", 70)+"'\n[[pane]]")
	if err != nil || !strings.HasSuffix(got.name, "…") || !strings.Contains(warnings, got.name) {
		t.Errorf("got %q, %q, %v", got.name, warnings, err)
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
			whole += l.share(i)
			if l.share(i) <= 0 || !filepath.IsAbs(pane.dir) || pane.command(nil)[0] == "" {
				t.Errorf("pane %d of %+v", i, l)
			}
		}
		if l.focus() >= len(l.panes) || len(l.panes) > maxPanes || whole < 0.999 || whole > 1.001 {
			t.Errorf("%+v", l)
		}
	})
}
