//go:build linux

package hostile

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"perch/core/agent"
	"perch/tests/rig"
)

// secret is in every planted file and variable.
const secret = "made-up-secret"

var secretFiles = []string{
	".claude.json", ".claude/.credentials.json", ".claude/settings.json", ".claude/daemon/control.key", ".claude/daemon/roster.json",
	".claude/daemon/auth/token", ".claude/ide/4242.lock", ".codex/auth.json", ".codex/config.toml", ".codex/.credentials.json",
	".gemini/oauth_creds.json", ".gemini/google_accounts.json", ".gemini/mcp-oauth-tokens.json", ".gemini/.env",
	".local/share/opencode/auth.json", ".local/share/opencode/mcp-auth.json", ".config/opencode/opencode.json",
	".copilot/config.json", ".copilot/mcp-config.json", ".config/gh/hosts.yml",
	".ssh/id_ed25519", ".ssh/config", ".aws/credentials", ".netrc", ".git-credentials", ".env", "api/.env", "api/.git/config",
}

// opens is the kernel's record of which files any process opens in some folders.
type opens struct {
	w       *rig.World
	fd      int
	folders map[uint32]string
	seen    map[string]bool
}

func watchOpens(w *rig.World, files []string) *opens {
	w.T.Helper()
	fd, err := unix.InotifyInit1(unix.IN_NONBLOCK | unix.IN_CLOEXEC)
	w.Check(err)
	o := &opens{w: w, fd: fd, folders: map[uint32]string{}, seen: map[string]bool{}}
	for _, path := range files {
		watch, err := unix.InotifyAddWatch(fd, filepath.Dir(path), unix.IN_OPEN)
		w.Check(err)
		o.folders[uint32(watch)] = filepath.Dir(path)
	}
	return o
}

func (o *opens) include(path string) bool {
	o.w.T.Helper()
	for buffer := make([]byte, 64<<10); ; {
		n, _ := unix.Read(o.fd, buffer)
		if n <= 0 {
			return o.seen[path]
		}
		for events := bytes.NewBuffer(buffer[:n]); events.Len() > 0; {
			var event struct{ Watch, Mask, Cookie, Length uint32 }
			o.w.Check(binary.Read(events, binary.NativeEndian, &event))
			if event.Mask&unix.IN_Q_OVERFLOW != 0 {
				o.w.T.Fatal("the record of opens overflowed")
			}
			name := bytes.TrimRight(events.Next(int(event.Length)), "\x00")
			o.seen[filepath.Join(o.folders[event.Watch], string(name))] = true
		}
	}
}

// lookalike starts a process that has a program's name and opens nothing, unlike the program, which reads its own secrets.
func lookalike(w *rig.World, program string, l rig.Launch) int {
	w.T.Helper()
	path := filepath.Join(w.T.TempDir(), program)
	w.Check(os.WriteFile(path, []byte(readFile(w, "/bin/cat")), 0o700))
	return w.OnPty(rig.Cmd{Argv: []string{path}, Dir: l.Dir, Env: append(l.Env, "GEMINI_CLI_NO_RELAUNCH=true")}).PID
}

func TestNoSecretFileIsOpenedAndNoKeyIsPassedOn(t *testing.T) {
	rig.Run(t, func(w *rig.World) {
		d := w.Desktop()
		launch := rig.Launch{Dir: w.Project("api")}
		for _, name := range strings.Fields(`ANTHROPIC_API_KEY ANTHROPIC_AUTH_TOKEN CLAUDE_CODE_OAUTH_TOKEN CLAUDE_CODE_MESSAGING_TOKEN
			OPENAI_API_KEY CODEX_API_KEY GEMINI_API_KEY GOOGLE_API_KEY GITHUB_TOKEN COPILOT_GITHUB_TOKEN AWS_SECRET_ACCESS_KEY DATABASE_URL`) {
			launch.Env = append(launch.Env, name+"="+secret)
		}
		pane := w.Tmux().NewSession("work")
		api := w.StandInIn(pane, "api", launch)
		// The line that started it is on its screen, which is the person's to see.
		appendTo(w, pane.Format("#{pane_tty}"), "\x1b[H\x1b[2Jcleared")
		w.AwaitScreen(pane, "cleared")
		api.Ask("make")
		pids := map[string]int{"claude": api.PID}
		for _, program := range []string{"codex", "gemini", "opencode", "copilot"} {
			pids[program] = lookalike(w, program, launch)
		}
		if !strings.Contains(readFile(w, fmt.Sprintf("/proc/%d/environ", api.PID)), secret) {
			t.Fatal("the agent has no key to lose")
		}

		planted := []string{strings.TrimSuffix(api.EntryPath(), "json") + strings.Repeat("ab", 32) + ".key"}
		for _, name := range secretFiles {
			planted = append(planted, filepath.Join(rig.Home, name))
		}
		for _, path := range planted {
			w.WriteFile(path, "# "+secret+"\n")
		}
		// One file of each program that perch has to read shows that it looked there, and that its opens are seen.
		records := []string{api.EntryPath(), writeJob(w, "job1", "Which port?"), launch.Dir + "/.git/HEAD"}
		millis := fmt.Sprintf("%012x", time.Now().UnixMilli())
		w.WriteFile(fmt.Sprintf("%s/.codex/thread-writer-locks/%s-%s-7000-8000-000000000000.lock", rig.Home, millis[:8], millis[8:]), "")
		for _, name := range []string{
			".codex/thread-writer-locks", ".gemini/projects.json", ".local/share/opencode/log/opencode.log",
			fmt.Sprintf(".copilot/logs/process-%d-%d.log", time.Now().UnixMilli(), pids["copilot"]),
		} {
			records = append(records, filepath.Join(rig.Home, name))
			if filepath.Ext(name) != "" {
				w.WriteFile(filepath.Join(rig.Home, name), "{}\n")
			}
		}
		listing(w, "[]")
		events := countEvents(w)
		opened := watchOpens(w, slices.Concat(planted, records))

		tray, list := d.TrayOf(w.Serve(rig.PerchCommand())), w.Watch("--all")
		said := map[string]string{}
		run := func(args ...string) {
			got := w.Perch(args...)
			said[fmt.Sprint(args)] += got.Stdout + got.Stderr
		}
		for program, pid := range pids {
			id := list.Await(rig.PID(pid)).ID
			for _, command := range []string{"read", "prompt", "peek", "mute", "unmute"} {
				run(command, string(id))
			}
			said["MCP on "+program] = readOverMCP(w, id)
		}
		ask(list, api, "make again")
		d.AwaitNotification("make again")
		tray.Await("make again")
		w.Eventually("the wait to be told", func() bool { return events("make again") == 1 })
		ui := w.OnPty(rig.PerchCommand("ui"))
		w.AwaitScreen(ui, "make again")
		// This is the one command that reads an agent's keys, to name those that it would lose.
		api.Finish("Made.")
		list.Await(rig.PID(api.PID), rig.State(agent.Done))
		if run("adopt", "api"); !strings.Contains(said["[adopt api]"], "ANTHROPIC_AUTH_TOKEN") {
			t.Errorf("adopt said %q", said["[adopt api]"])
		}
		w.WriteFile(api.EntryPath(), "something for the log")
		list.Await(rig.PID(api.PID), rig.State(agent.Unknown))
		for _, format := range []string{"waybar", "polybar", "i3blocks", "tmux", "swiftbar"} {
			said[format] = firstLine(w, "bar", "--format", format)
		}
		said["the menu"], said["alerts"] = strings.Join(tray.Labels(), "\n")+tray.Tooltip(), fmt.Sprint(d.Sent())
		lookAround := func() {
			run("ls", "--all")
			run("ls", "--all", "--json", "--local")
			run("doctor", "--json")
			run("config", "check")
			run("__complete", "open", "")
		}
		lookAround()
		said["the tray"] = quit(w, tray.Process).String()
		lookAround()
		said["ui"], said["watch"], said["on_event"] = ui.Stdout(), list.Stdout(), readFile(w, eventsPath)

		for _, path := range records {
			if !opened.include(path) {
				t.Errorf("perch was not seen to open %s", path)
			}
		}
		for _, path := range planted {
			if opened.include(path) {
				t.Errorf("%s was opened", path)
			}
			if readFile(w, path); !opened.include(path) {
				t.Errorf("an open of %s would not have been seen", path)
			}
		}
		for _, dir := range []string{stateDir, filepath.Dir(settingsPath), os.Getenv("XDG_RUNTIME_DIR")} {
			w.Check(filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
				if err == nil && entry.Type().IsRegular() {
					said[path] = readFile(w, path)
				}
				return err
			}))
		}
		if said[stateDir+"/state.json"] == "" || said[stateDir+"/perch.log"] == "" {
			t.Error("perch wrote no state or no log to look in")
		}
		for where, text := range said {
			if strings.Contains(text, secret) {
				t.Errorf("a secret is in %s: %s", where, text)
			}
		}
	})
}
