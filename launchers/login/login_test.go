package login

import (
	"encoding/xml"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/fstest"
	"unicode/utf8"

	"perch/core/host/script"
	"perch/core/sys/fuzztest"
)

const awkward = "/home/me/my \"odd\" $tools/`it's` <a&b>/perch"

func TestAnItemKeepsAnAwkwardPath(t *testing.T) {
	for _, f := range []format{desktopEntry{}, launchAgent{}} {
		item := fileItem{filepath.Join(t.TempDir(), "new", "item"), f}
		for _, step := range []struct {
			do   func() error
			want string
		}{{item.TurnOff, ""}, {func() error { return item.TurnOn(awkward) }, awkward}, {item.TurnOff, ""}} {
			if err := step.do(); err != nil {
				t.Fatal(err)
			}
			if got, err := item.Program(); got != step.want || err != nil {
				t.Errorf("%T starts %q, %v; want %q", f, got, err, step.want)
			}
		}
	}
}

func TestTheLaunchAgentIsAPropertyList(t *testing.T) {
	content, _ := launchAgent{}.compose(awkward)
	var list struct {
		Strings []string `xml:"dict>array>string"`
	}
	if err := xml.Unmarshal(content, &list); err != nil || list.Strings[len(list.Strings)-1] != awkward {
		t.Errorf("%v, %q", err, list.Strings)
	}
}

func TestAnEntryThatADesktopSwitchedOffIsOff(t *testing.T) {
	for rest, want := range map[string]string{"": "perch", "Hidden=true": "", "X-GNOME-Autostart-enabled = false\r\n": ""} {
		if got, err := (desktopEntry{}).program([]byte("[Desktop Entry]\nExec=perch --flag\n" + rest)); got != want || err != nil {
			t.Errorf("with %q: %q, %v", rest, got, err)
		}
	}
	if _, err := (desktopEntry{}).compose("/100%/perch"); err == nil {
		t.Error("took a path that no desktop starts")
	}
}

func TestAPathWithQuotesIsAnArgumentForSystemdsSake(t *testing.T) {
	for program, want := range map[string]string{"/a b/perch": `Exec="/a b/perch"`, "/o'neil/perch": `Exec=/usr/bin/env "/o'neil/perch"`} {
		if content, _ := (desktopEntry{}).compose(program); !strings.Contains(string(content), want) {
			t.Errorf("no %s in\n%s", want, content)
		}
	}
}

func TestStablePath(t *testing.T) {
	dir := t.TempDir()
	versioned, alias, other := filepath.Join(dir, "perch-1.0"), filepath.Join(dir, "perch"), filepath.Join(dir, "other")
	for _, err := range []error{os.WriteFile(versioned, nil, 0o700), os.WriteFile(other, nil, 0o700), os.Link(versioned, alias)} {
		if err != nil {
			t.Fatal(err)
		}
	}
	if got, err := StablePath(versioned, "", other, alias); got != alias {
		t.Errorf("got %q, %v", got, err)
	}
	const inBundle = "/perch.app/Contents/MacOS/perch"
	if got, err := StablePath("/opt/homebrew/Cellar/perch/HEAD-1a2b" + inBundle); got != "/opt/homebrew/opt/perch"+inBundle {
		t.Errorf("in Homebrew: %q, %v", got, err)
	}
	for _, temporary := range []string{"/tmp/go-build123/b001/exe/perch", "/cache/4f/" + strings.Repeat("4f", 32) + "-d/perch"} {
		if _, err := StablePath(temporary); err == nil || !strings.Contains(err.Error(), "go install") {
			t.Errorf("%s: %v", temporary, err)
		}
	}
}

func TestAnItemThatIsSwitchedOffInLoginItemsIsOff(t *testing.T) {
	off := true
	item := switchedItem{fileItem{filepath.Join(t.TempDir(), "item"), launchAgent{}}, func(string) bool { return off }}
	err := item.TurnOn("/bin/perch")
	if program, _ := item.Program(); program != "" || err == nil || !strings.Contains(err.Error(), "Login Items") {
		t.Errorf("switched off: %q, %v", program, err)
	}
	off = false
	if program, err := item.Program(); program != "/bin/perch" {
		t.Errorf("switched on: %q, %v", program, err)
	}
}

func TestAdviceIsForCompositorsThatNeedIt(t *testing.T) {
	for desktop, want := range map[string]string{"sway:wlroots": `exec '/a b/perch'`, "Hyprland": `exec-once = '/a b/perch'`, "GNOME": ""} {
		// A service manager keeps the sockets of an earlier login.
		env := map[string]string{"XDG_CURRENT_DESKTOP": desktop, "SWAYSOCK": "/stale"}
		if _, line, _ := strings.Cut(Advice(func(name string) string { return env[name] }, "/a b/perch"), "\n"); line != want {
			t.Errorf("%s: %q", desktop, line)
		}
	}
}

// A path is refused, or read back as it was written.
func FuzzItem(f *testing.F) {
	fuzztest.Seed(f, fuzztest.Awkward()...)
	fuzztest.Seed(f, "usr/bin/perch", "my apps/it's \"$a\" `b`/perch", "Exec=/usr/bin/env \"/a b\" c\nHidden=false", "Exec=/usr/bin/env  x", "<key>ProgramArguments</key><string>a</string>")
	f.Fuzz(func(t *testing.T, s string) {
		if program, _ := (desktopEntry{}).program([]byte(s)); strings.Contains(program, "\n") {
			t.Errorf("the program %q spans lines", program)
		}
		if program, err := (launchAgent{}).program([]byte(s)); err != nil && program != "" {
			t.Errorf("%q comes with %v", program, err)
		}
		path := "/" + s
		if unwritable(path) {
			if (fileItem{path: filepath.Join(t.TempDir(), "item"), format: launchAgent{}}).TurnOn(path) == nil {
				t.Errorf("%q was written", path)
			}
			return
		}
		if entry, err := (desktopEntry{}).compose(path); err == nil {
			if got, err := (desktopEntry{}).program(entry); err != nil || got != path || !utf8.Valid(entry) {
				t.Errorf("%q, %v from %s", got, err, entry)
			}
		}
		if plist, err := (launchAgent{}).compose(path); err == nil {
			var parsed struct {
				Listed []string `xml:"dict>array>string"`
			}
			got, err := launchAgent{}.program(plist)
			err = errors.Join(err, xml.Unmarshal(plist, &parsed))
			if err != nil || got != path || !slices.Equal(parsed.Listed, []string{label, path}) {
				t.Errorf("%q, %q, %v from %s", got, parsed.Listed, err, plist)
			}
		}
	})
}

// The line that a person is told to paste names the program as one word. The host's language quotes as a shell does.
func FuzzAdvice(f *testing.F) {
	fuzztest.Seed(f, fuzztest.Awkward()...)
	fuzztest.Seed(f, `a\b`)
	f.Fuzz(func(t *testing.T, name string) {
		path := "/" + name
		_, line, _ := strings.Cut(Advice(func(string) string { return "sway" }, path), "\n")
		words, err := script.Parse(line, func(string) string { return "" })
		if !unwritable(path) && (err != nil || len(words) != 1 || !slices.Equal(words[0], script.Line{"exec", path})) {
			t.Errorf("%s is read as %q, %v", line, words, err)
		}
	})
}

func TestAdviceForAHyprlandThatReadsLua(t *testing.T) {
	env := map[string]string{"XDG_CURRENT_DESKTOP": "Hyprland", "XDG_CONFIG_HOME": t.TempDir()}
	if err := os.CopyFS(env["XDG_CONFIG_HOME"], fstest.MapFS{"hypr/hyprland.lua": {}}); err != nil {
		t.Fatal(err)
	}
	advice := Advice(func(name string) string { return env[name] }, "/a b/perch")
	if !strings.HasSuffix(advice, "hyprland.lua:\n"+`hl.on("hyprland.start", function() hl.exec_cmd("'/a b/perch'") end)`) {
		t.Error(advice)
	}
}
