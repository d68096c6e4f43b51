package config

import (
	"encoding/binary"
	"fmt"
	"net/netip"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"
	"unicode/utf16"

	"perch/core/agent"
	"perch/core/sys/fuzztest"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// newFile returns settings in a home that has the programs which the samples name.
func newFile(t *testing.T) *File {
	home := t.TempDir()
	must(t, os.Mkdir(filepath.Join(home, "tools"), 0o700))
	for _, name := range []string{"tmux", "tmux.exe"} {
		must(t, os.WriteFile(filepath.Join(home, "tools", name), nil, 0o700))
	}
	return &File{
		Path: filepath.Join(home, "config.toml"), LastGood: filepath.Join(home, "state", "good.toml"), Home: home,
		Names: Names{Terminals: []string{"kitty", "foot"}, Programs: []string{"claude", "codex"}, WithFolders: []string{"claude"}, Servers: []string{"codex"}, Multiplexers: []string{"tmux", "tuios"}},
	}
}

func save(t *testing.T, f *File, content string) *Loaded {
	t.Helper()
	must(t, os.WriteFile(f.Path, []byte(content), 0o600))
	f.Reload()
	return f.Current()
}

func inUTF16(s string, order binary.AppendByteOrder) string {
	var encoded []byte
	for _, unit := range utf16.Encode([]rune(s)) {
		encoded = order.AppendUint16(encoded, unit)
	}
	return string(encoded)
}

func TestVersionOneReadsTheSameHoweverItIsSaved(t *testing.T) {
	content, err := os.ReadFile("testdata/version-1.toml")
	must(t, err)
	clean := strings.ReplaceAll(string(content), "\r", "")
	retyped := func(pairs ...string) string { return strings.NewReplacer(pairs...).Replace(clean) }
	for name, saved := range map[string]string{
		"clean":           clean,
		"BOM and CRLF":    "\uFEFF" + retyped("\n", "\r\n"),
		"CR":              retyped("\n", "\r"),
		"no last newline": strings.TrimSpace(clean),
		"UTF-16":          inUTF16("\uFEFF"+retyped("\n", "\r\n"), binary.LittleEndian),
		"UTF-16 big":      inUTF16("\uFEFF"+clean, binary.BigEndian),
		"UTF-16, Ctrl-Z":  inUTF16("\uFEFF"+clean, binary.LittleEndian) + "\x1a",
		"numbers":         retyped("= 10", "= 1_0", "2.5", "25e-1", "read_only = true", "read_only = 0x1", `"127.0.0.1:7400"`, "7_400"),
		"letter case":     retyped("[notify]", "[Notify]", "sound = false", "SOUND = False", "new-window", "New-Window", "claude\"", "Claude\"", "tmux =", "Tmux =", "hide]]\nprogram", "Hide]]\nprogram"),
		"quotes":          retyped("= 10", `= "10"`, "false", `"no"`),
		"a bare word":     retyped("false", "Off # hush"),
		"curly quotes":    retyped(`"new-window"`, "“new-window”"),
		"dashes":          retyped("quiet_hours", "quiet-hours", "22:30-07:00", "10:30 PM to 7am"),
		"single brackets": retyped("[[mute]]", "[mute]", "~/scratch", "$HOME/scratch/"),
		"long list":       retyped(`["waiting", "failed"]`, "[\n  'waiting', # it's ]\n  \"\"\"failed\"\"\",\n]"),
	} {
		t.Run(name, func(t *testing.T) {
			f := newFile(t)
			got := save(t, f, saved)
			want := Defaults()
			want.Terminal, want.Open = Terminal{Command: []string{"my-terminal", "--title", "café", "-e"}}, OpenNewWindow
			want.Notify = Notify{Events: []agent.State{agent.Waiting, agent.Failed}, Quiet: Hours{22*60 + 30, 7 * 60}, Remind: 10 * time.Minute}
			want.Hide = Rules{{Folders: []string{filepath.Join(f.Home, "scratch")}}, {Programs: []string{"claude"}, Names: []string{"nightly-*", "bot"}}}
			want.Mute = Rules{{Multiplexers: []string{"tuios"}}}
			want.Folders = map[string][]string{"claude": {filepath.Join(f.Home, ".claude-work"), filepath.Join(f.Home, ".claude-play")}}
			want.Paths = map[string]string{"tmux": filepath.Join(f.Home, "tools", "tmux.exe")}
			want.OnEvent = OnEvent{Command: []string{f.Home + "/tools/page", "--urgent"}, States: []agent.State{agent.Done}, After: 150 * time.Second}
			want.Programs = []Program{{
				Name: "helper", Processes: []string{"helper", "helper-cli"}, Command: "helper (chat|run)",
				Working: Signs{Title: "^Thinking", Screen: "esc to stop"}, Waiting: Signs{Title: "^Approve", Screen: `Run (?P<detail>.+)\?`},
			}}
			want.Remotes = []Remote{
				{Name: "box", SSH: "me@box"},
				{Name: "dev", Command: []string{"docker", "exec", "-i", "dev"}, AttachCommand: []string{"docker", "exec", "-it", "dev"}},
			}
			want.MCP = MCP{HTTP: netip.MustParseAddrPort("127.0.0.1:7400"), ReadOnly: true}
			if problems := got.Problems(); len(problems) > 0 || !reflect.DeepEqual(got.Settings, want) {
				t.Errorf("problems %q\n got %+v\nwant %+v", problems, got.Settings, want)
			}
		})
	}
}

// A setting that is added later gets a fixture of its own release.
func TestEverySettingIsInAFixture(t *testing.T) {
	fixtures := strings.Join(fuzztest.Files(t, "testdata/version-*.toml"), "\n")
	entries := regexp.MustCompile(`(?m)^#? ?(\w+ =|\[+\w+\]+)`).FindAllStringSubmatch(template, -1)
	if len(entries) == 0 {
		t.Fatal("the template has no entries")
	}
	for _, entry := range entries {
		if !strings.Contains(fixtures, "\n"+entry[1]) {
			t.Errorf("no fixture has %s", entry[1])
		}
	}
}

func TestBadEntriesAreSkippedWithTheirLineAndCure(t *testing.T) {
	got := save(t, newFile(t), `terminal = "kity"
sound = false
[notify]
quiet = "22-7"
events = ["waitng"]
remind_minutes = 5
remind_minutes = 6
open = "new-window"
[[hide]]
program = "claude"
foldr = "~/scratch"
[[hide]]
name = "bot"
[[hide]]
[[mute]]
folder = "src"
[paths]
tmux = "~/nowhere"
[notifications]
`)
	want := []string{
		`:1: terminal cannot be "kity"; did you mean "kitty"?`,
		`:2: unknown key "sound"; it belongs under [notify]`,
		`:4: unknown key "quiet"; did you mean "quiet_hours"?`,
		`:5: events cannot be "waitng"; did you mean "waiting"?`,
		`:7: remind_minutes is already set on line 6`,
		`:8: unknown key "open"; it belongs at the top`,
		`:11: unknown key "foldr"; did you mean "folder"?`,
		`:14: this rule would match every agent`,
		`:16: folder must be a full path`,
		`:18: tmux must be the path of a program`,
		`:19: unknown key "notifications"; did you mean "notify"?`,
	}
	if len(got.Mistakes) != len(want) {
		t.Fatalf("skipped %q", got.Mistakes)
	}
	for i, mistake := range got.Mistakes {
		if !strings.Contains(mistake.Error(), "config.toml"+want[i]) {
			t.Errorf("got %q, want %q", mistake, want[i])
		}
	}
	if !reflect.DeepEqual(got.Hide, Rules{{Names: []string{"bot"}}}) || got.Mute != nil || got.Notify.Remind != 5*time.Minute || len(got.Notify.Events) != 3 {
		t.Errorf("the rest should apply, and no part of a bad rule: %+v", got.Settings)
	}
}

func TestAByteThatIsNotUTF8IsWarnedOfAndTheRestApplies(t *testing.T) {
	got := save(t, newFile(t), strings.Join([]string{
		"# caf\xe9",
		"terminal = ['caf\xe9']",
		"[[hide]]",
		"name = '日本語' # caf\xe9",
		"[[hide]]",
		"program = 'claude'",
		"name = \x93bot\x94",
		"\xa0[[mute]]",
		"name = 'a'",
		"[[remote]]",
		"name = 'b'",
		"ssh = 'caf\xe9'",
		"[mcp] # \xe9",
		"http = true",
	}, "\r\n"))
	var lines []int
	for _, mistake := range got.Mistakes {
		lines = append(lines, mistake.Line)
	}
	if !slices.Equal(lines, []int{1, 2, 4, 7, 8, 12, 13}) || !strings.Contains(got.Problems()[0], "config.toml:1: this line is not UTF-8") {
		t.Errorf("%v, %v", got.Mistakes, got.Err)
	}
	want := save(t, newFile(t), "[[hide]]\nname = '日本語'\n[mcp]\nhttp = true")
	if len(got.Hide) != 1 || !reflect.DeepEqual(got.Settings, want.Settings) {
		t.Errorf("got %+v", got.Settings)
	}
}

func TestAFileThatDoesNotParseLeavesTheLastGoodSettings(t *testing.T) {
	for content, want := range map[string]string{
		"\n\nopen = reuse\n":                           `config.toml:3: .*text goes in quotes`,
		"[paths]\ntmux = \"C:\\Users\\me\"\n":          `config.toml:2: .*single quotes`,
		"\n[notify\nsound = true\n\nevents = []\n":     `config.toml:2: .*bracket is not closed`,
		inUTF16("open = 'reuse'", binary.LittleEndian): `config.toml:1: .*save the file as UTF-8`,
		"a = ['caf\xe9'\nb = 1":                        `config.toml:1: .*bracket is not closed`,
		"a = " + strings.Repeat("[", 500_000):          `config.toml:1: .*too deeply nested`,
		strings.Repeat("# a long comment\n", 70000):    `over the limit of 1024 KB`,
	} {
		f := newFile(t)
		save(t, f, `open = "new-window"`)
		running := save(t, f, content)
		restarted := (&File{Path: f.Path, LastGood: f.LastGood, Home: f.Home}).Current()
		for _, got := range []*Loaded{running, restarted} {
			if got.Open != OpenNewWindow || got.Err == nil || !regexp.MustCompile(want).MatchString(got.Err.Error()) {
				t.Errorf("open = %q, error %v; want %s", got.Open, got.Err, want)
			}
		}
		must(t, os.Remove(f.Path))
		backdate(t, f.Home)
		f.Reload()
		if !reflect.DeepEqual(f.Current(), &Loaded{Settings: Defaults()}) {
			t.Errorf("with no file: %+v", f.Current())
		}
	}
}

func backdate(t *testing.T, path string) {
	then := time.Now().Add(-time.Hour)
	must(t, os.Chtimes(path, then, then))
}

func TestAFileThatIsEmptyOrGoneInMidSaveCostsNoSettings(t *testing.T) {
	for name, begin := range map[string]func(path string) error{
		"emptied": func(path string) error { return os.WriteFile(path, nil, 0o600) },
		"moved":   func(path string) error { return os.Rename(path, path+"~") },
	} {
		t.Run(name, func(t *testing.T) {
			f := newFile(t)
			another := func() *File { return &File{Path: f.Path, LastGood: f.LastGood, Home: f.Home} }
			save(t, f, `open = "new-window"`)
			must(t, begin(f.Path))
			if f.Reload() || f.Current().Open != OpenNewWindow {
				t.Errorf("in mid-save: %+v", f.Current())
			}
			startedMidway := another()
			startedMidway.Current()
			for _, each := range []*File{f, startedMidway, another()} {
				if got := save(t, each, "open = ["); got.Err == nil || got.Open != OpenNewWindow {
					t.Errorf("after the syntax error: %+v", got)
				}
			}

			// A file that is left so means the defaults, and those are then the last good settings.
			must(t, begin(f.Path))
			backdate(t, f.Home)
			if name == "emptied" {
				backdate(t, f.Path)
			}
			if !f.Reload() || f.Current().Open != OpenReuse || save(t, another(), "open = [").Open != OpenReuse {
				t.Errorf("left so: %+v", f.Current())
			}
		})
	}
}

func TestTheTemplateIsValidWithEverySettingOnOrOff(t *testing.T) {
	f := newFile(t)
	for _, content := range []string{template, regexp.MustCompile(`(?m)^#([^ \r\n])`).ReplaceAllString(template, "$1")} {
		if problems := save(t, f, content).Problems(); len(problems) > 0 {
			t.Error(problems)
		}
	}
	if written, err := f.Init(); written || err != nil {
		t.Errorf("Init over a file = %v, %v", written, err)
	}
}

func TestRules(t *testing.T) {
	f := newFile(t)
	a := agent.Agent{Name: "API [v2]", Harness: "claude", Cwd: filepath.Join(f.Home, "src", "api"), Place: agent.Place{Kind: "tmux"}}
	for rule, want := range map[string]bool{
		`folder = "~/src"`: true, `folder = "~/src/api"`: true, `folder = "~/src/ap"`: false, `folder = "*/api"`: true, `folder = "~/*/web"`: false,
		`name = "api [v2]"`: true, `name = "api"`: false, `name = "a*v2*"`: true, `name = "API*I [v2]"`: false, `name = []`: false,
		`multiplexer = ["tuios", "tmux"]`: true, "program = 'claude'\nmultiplexer = 'tuios'": false, `program = "codex"`: false,
	} {
		if got := save(t, f, "[[hide]]\n"+rule); len(got.Hide) != 1 || got.Hide.Match(a) != want {
			t.Errorf("%s: want %v of %+v %v", rule, want, got.Hide, got.Problems())
		}
	}
}

func TestARuleMatchesWhatReadsTheSame(t *testing.T) {
	f := newFile(t)
	for _, c := range []struct {
		rule, name, cwd string
		want            bool
	}{
		{"name = 'my\u00a0task'", "my task", "", true},
		{"name = 'my  task'", "my\u202ftask", "", true},
		{"name = “Bob’s task”", "Bob’s task", "", true},
		{"name = “Bob’s task”", "Bob's task", "", true},
		{`name = "Bob's task"`, "Bob’s task", "", true},
		{"name = 'fix “it” – *'", `Fix "it" - now`, "", true},
		{"name = 'bot\u200b'", "bot", "", true},
		{"name = 'ΟΔΟΣ'", "οδος", "", true},
		{"folder = '*/caf\u00e9'", "", "/src/cafe\u0301/web", true},
		{"folder = '*/cafe\u0301'", "", "/src/caf\u00e9", true},
		{"folder = '*/cafe*'", "", "/src/cafe\u0301", false},
		{"name = 'my *'", "mytask", "", false},
	} {
		got := save(t, f, "[[hide]]\n"+c.rule)
		if len(got.Hide) != 1 || got.Hide.Match(agent.Agent{Name: c.name, Cwd: c.cwd}) != c.want {
			t.Errorf("%+v gives %+v and %q", c, got.Hide, got.Problems())
		}
	}
}

func TestQuietHoursAreWhatWasMeantOrAMistake(t *testing.T) {
	const unclear = "read in two ways"
	f := newFile(t)
	for typed, want := range map[string]string{
		"1-5pm": "13:00-17:00", "1:30 to 5 P.M.": "13:30-17:00", "9-5pm": "09:00-17:00", "11-1pm": "11:00-13:00", "5-5pm": "05:00-17:00",
		"10-7am": "22:00-07:00", "12-5am": "00:00-05:00", "1-5am": "01:00-05:00", "01-5pm": "01:00-17:00", "1am-5pm": "01:00-17:00",
		"10pm-7": "22:00-07:00", "10\u202fPM – 7\u00a0AM": "22:00-07:00", "6pm-08:00": "18:00-08:00",
		"22-7": "22:00-07:00", "18-9": "18:00-09:00", "1-5": "01:00-05:00", "22.30-24": "22:30-00:00", "11:00-10:00": "11:00-10:00", "": "00:00-00:00",
		"1pm-5": unclear, "6pm-8": unclear, "9am-5": unclear, "9-5": unclear, "9-5:30": unclear, "9:30-5": unclear,
		"22": "two different times", "7-7am": "two different times", "25-7": "two different times",
	} {
		loaded := save(t, f, "[notify]\nquiet_hours = '"+typed+"'")
		h := loaded.Notify.Quiet
		got := fmt.Sprintf("%02d:%02d-%02d:%02d %s", h.From/60, h.From%60, h.To/60, h.To%60, loaded.Problems())
		if !strings.Contains(got, want) {
			t.Errorf("%q gives %s, want %s", typed, got, want)
		}
	}
}

func TestARepeatedHeadingNeitherBlendsRulesNorOverridesKeys(t *testing.T) {
	got := save(t, newFile(t), `[mute]
name = "a"
[mute]
program = "claude"
[[hide]]
name = "b"
[hide]
program = "codex"
[notify]
sound = false
[Notify]
sound = true
[notify]
remind_minutes = 1
[paths]
tmux = "~/tools/tmux"
[Paths]
`)
	if !reflect.DeepEqual(got.Mute, Rules{{Names: []string{"a"}}, {Programs: []string{"claude"}}}) || len(got.Hide) != 2 {
		t.Errorf("the rules are %+v and %+v", got.Mute, got.Hide)
	}
	if got.Notify.Sound || got.Notify.Remind != time.Minute || len(got.Paths) != 1 {
		t.Errorf("got %+v", got.Settings)
	}
	if want := []string{"config.toml:12: sound is already set on line 10; remove one of the two"}; !slices.Equal(got.Problems(), want) {
		t.Errorf("the problems are %q", got.Problems())
	}
}

func TestAValueThatWouldBeChangedIsAMistake(t *testing.T) {
	for content, want := range map[string]string{
		`on_event = ["C:\tools\notify.exe"]`:                         ":1: on_event has a backslash that was read as an escape",
		"[[program]]\nname = 'a'\n" + `waiting_screen = "\bAllow\b"`: `:3: waiting_screen has a \b that was read as a backspace`,
		"[paths]\ntmux = '~/tools/tmux'\nTmux = '~/tools/tmux.exe'":  ":3: Tmux is already set on line 2",
	} {
		if problems := save(t, newFile(t), content).Problems(); len(problems) != 1 || !strings.Contains(problems[0], want) {
			t.Errorf("%s gives %q", content, problems)
		}
	}
}

func TestHoursSpanMidnight(t *testing.T) {
	at := func(day, hour int) time.Time { return time.Date(2026, 12, day, hour, 0, 0, 0, time.UTC) }
	night := Hours{22 * 60, 7 * 60}
	for now, next := range map[time.Time]time.Time{at(31, 7): at(31, 22), at(31, 22): at(32, 7), at(31, 3): at(31, 7)} {
		if !night.Next(now).Equal(next) || night.Cover(now) != (next.Hour() == 7) {
			t.Errorf("at %v: covered %v, next %v", now, night.Cover(now), night.Next(now))
		}
	}
}

func TestMCPIsServedOnLoopbackOrNotAtAll(t *testing.T) {
	f := newFile(t)
	for entries, want := range map[string]string{
		"http = true": DefaultMCPAddress, `http = "On"`: DefaultMCPAddress, "http = 8000": "127.0.0.1:8000",
		`http = "LocalHost:8000"`: "127.0.0.1:8000", `http = "[::1]:8000"`: "[::1]:8000",
		"http = false": "", `http = "0.0.0.0:8000"`: "", `http = "localhost.example:8000"`: "", "http = 70000": "", `http = ""`: "",
		"http = true\nread_only = 'ture'": "", "http = true\nreadonly = true": "", "HTTP = true\nRead-Only = true": DefaultMCPAddress,
	} {
		if got := save(t, f, "[mcp]\n"+entries).MCP.HTTP; got.IsValid() != (want != "") || got.IsValid() && got.String() != want {
			t.Errorf("%s: got %v", entries, got)
		}
	}
}

func TestARemoteWithAMistakeIsLeftOut(t *testing.T) {
	for entry, want := range map[string]string{
		"name = 'b'\nssh = '-oProxyCommand=x'":          "options belong in ~/.ssh/config",
		"name = 'b'\nssh = 'b -p 22'":                   "options belong in ~/.ssh/config",
		"name = 'b'":                                    "either ssh",
		"name = 'b'\nssh = 'b'\ncommand = ['wsl']":      "not both",
		"name = 'b'\nssh = 'b'\nattach_command = ['x']": "with command only",
		"name = 'b@c'\nssh = 'b'":                       "one word",
		"name = 'A'\nssh = 'b'":                         "another name",
	} {
		got := save(t, newFile(t), "[[remote]]\nname = 'a'\ncommand = ['wsl', '-e']\n[[remote]]\n"+entry)
		if problems := got.Problems(); len(got.Remotes) != 1 || len(problems) != 1 || !strings.Contains(problems[0], want) {
			t.Errorf("%q gave %+v and %q", entry, got.Remotes, problems)
		}
	}
}

func TestAReloadThatHangsHoldsUpNoReader(t *testing.T) {
	file := &File{Path: filepath.Join(t.TempDir(), "config.toml")}
	before := file.Current()
	file.mu.Lock() // as a reload does
	defer file.mu.Unlock()
	if file.Current() != before {
		t.Error("the settings changed")
	}
}
