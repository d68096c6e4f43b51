package launch

import (
	"os"
	"strconv"
	"strings"
	"testing"

	"perch/tests/rig"
)

const devLayout = `Name = "dev #S"
dir = "api"
ratio = 0.5
[env]
TOKEN = "s3cret"
WHO = "all"

[[pane]]
command = ["sleep", "600"]

[[pane]]
command = "echo $WHO in $PWD > seen; exit 3"
dir = "sub"
env = { WHO = "second" }

[[pane]]
focus = true
`

func TestALayoutOpensAndClosesOnlyItsOwnPanes(t *testing.T) {
	for _, build := range []string{"system", "pinned"} {
		t.Run(build, func(t *testing.T) {
			rig.Run(t, func(w *rig.World) {
				if build == "pinned" {
					w.Install("tmux")
				}
				layoutStory(w)
			})
		})
	}
}

func layoutStory(w *rig.World) {
	t, tmux := w.T, w.Tmux()
	dir, file := w.Project("api"), rig.Home+"/dev.toml"
	w.Check(os.Mkdir(dir+"/sub", 0o755))
	layout := func(args ...string) rig.Cmd { return rig.PerchCommand(append([]string{"layout"}, args...)...) }
	for content, words := range map[string]string{
		"[[pane]]\ndir = 'missing'":                      "dev.toml:2: dir will not do: the folder",
		"[[pane]]\ncomand = 'ls'":                        `did you mean "command"`,
		"[[pane]]\n[[pane]]\ncommand = ['no-such']":      "pane 2: there is no program no-such",
		"[[pane]]\nfocus = true\n[[pane]]\nfocus = true": "keep one focus",
		"[env]\n'A B' = 'x'\n[[pane]]":                   "not a variable's name",
		"ratio = 2\n[[pane]]":                            "from 0.1 to 0.9",
		"split = 'rows'":                                 "0 [[pane]] entries",
	} {
		w.WriteFile(file, content)
		w.Fails(layout(file), 1, words)
	}
	w.Fails(layout(file, "--close"), 1, "is not open")

	w.WriteFile(file, "\uFEFF"+strings.ReplaceAll(devLayout, "\n", "\r\n"))
	w.Must("perch", "layout", file)
	w.Eventually("the second pane's command to fail", func() bool {
		seen, _ := os.ReadFile(dir + "/sub/seen")
		return string(seen) == "second in "+dir+"/sub\n" && strings.Contains(tmux.Run("list-panes", "-a"), "(dead)")
	})
	want := "dev #S 99x50 0\ndev #S 49x50 0\ndev #S 50x50 1"
	if got := tmux.Run("list-panes", "-a", "-F", "#{window_name} #{pane_width}x#{pane_height} #{pane_active}"); got != want {
		t.Errorf("the panes are\n%s", got)
	}
	pid, _ := strconv.Atoi(tmux.Run("display-message", "-p", "-t", "%0", "#{pane_pid}"))
	if env := environOf(w, pid); env["TOKEN"] != "s3cret" || env["WHO"] != "all" || env["PWD"] != dir {
		t.Errorf("the first pane has %q", env)
	}
	if shown := tmux.Run("list-panes", "-a", "-F", "#{pane_start_command}") + tmux.Run("show-environment", "-g"); strings.Contains(shown, "s3cret") {
		t.Errorf("a value is on show in %q", shown)
	}
	w.Fails(layout("dev.toml"), 1, "is open already")

	w.WriteFile(rig.Home+"/logs.toml", "split = 'Rows'\n[[pane]]\n[[pane]]")
	w.Must("perch", "layout", "logs.toml")
	own := tmux.Run("split-window", "-d", "-P", "-F", "#{pane_id}", "-t", "%0")
	tmux.Run("rename-window", "-t", "%0", "renamed")
	w.Check(os.Remove(file))
	w.Must("perch", "layout", "--close", "dev.toml")
	if got := tmux.Run("list-panes", "-a", "-F", "#{pane_id} #{pane_width}x#{pane_height}"); got != own+" 200x50\n%3 200x24\n%4 200x25" {
		t.Errorf("what is left is\n%s", got)
	}
}
