//go:build screenshot

package tests

import (
	"path/filepath"
	"testing"
	"time"

	"perch/tests/rig"
)

const screenshotDunst = `[global]
origin = top-right
offset = 214x52
width = 380
font = Sans 10
markup = full
show_indicators = no
corner_radius = 10
frame_width = 0
separator_height = 1
separator_color = "#d5d3d1"
show_age_threshold = -1
padding = 12
horizontal_padding = 14
min_icon_size = 48
max_icon_size = 48
[urgency_normal]
background = "#f6f5f4"
foreground = "#2e3436"
`

// TestScreenshot takes the README's picture; tests/screenshot runs it.
func TestScreenshot(t *testing.T) {
	rig.Run(t, func(w *rig.World) {
		d := w.Desktop()
		d.StopNotifier()
		w.WriteFile(rig.Home+"/.config/dunst/dunstrc", screenshotDunst)
		d.StartNotifier()
		w.Exec(rig.Command("display", "-size", "1280x800", "-window", "root", "gradient:#4a6497-#141e38"))
		tray := d.Tray()

		// The first prompt is the task that a row shows; the second tells the model what to do, after a tag that keeps it from being the next task.
		start := func(dir, task string) *rig.Claude {
			claude := w.ClaudeIn(w.Tmux().NewSession(filepath.Base(dir)), rig.Launch{Dir: dir})
			claude.Say(task)
			claude.AwaitScreen("Hello from the model")
			claude.AwaitStatus("idle")
			return claude
		}
		worktree := rig.Home + "/api-login"
		w.Must("git", "-C", w.Project("api"), "worktree", "add", "-b", "fix/login", worktree)
		deploy := start(w.Project("infra"), "Explain the deploy script")
		guide := start(w.Project("docs"), "Write the v2 migration guide")
		limits := start(w.Project("api"), "Add rate limiting to /search")
		login := start(worktree, "Fix the flaky login test")
		checkout := start(w.Project("shop"), "Redesign the checkout page")
		upgrade := start(w.Project("admin"), "Upgrade to React 19")
		deploy.Say("<script> do:say It builds, migrates, then swaps the symlink.")
		tray.Await("swaps the symlink")
		choose(w, tray, "Mark all seen")

		// The rows' ages are real, so the picture takes real minutes.
		limits.Say("<script> do:slow")
		time.Sleep(time.Minute)
		guide.Say("<script> do:say Done: docs/v2.md covers all nine changes.")
		login.Say("<script> do:bash go test -race ./auth/...")
		time.Sleep(time.Minute)
		upgrade.Say("<script> do:slow")
		time.Sleep(time.Minute)
		checkout.Say(`<script> do:tool AskUserQuestion {"questions":[{"question":"Keep guest checkout?","header":"Guests","multiSelect":false,` +
			`"options":[{"label":"Yes","description":"Keep it"},{"label":"No","description":"Require an account"}]}]}`)
		d.AwaitNotification("Keep guest checkout?")
		tray.Await("2 need you · 1 finished · 2 working · 1 idle")

		tray.OpenMenu()
		w.Must("xdotool", "sleep", "1", "mousemove", "300", "100", "sleep", "1")
		w.Must("convert", d.Screenshot("desktop.png"), "-crop", "1090x416+0+0", "+repage", "-strip", w.Artifact("menu.png"))
	})
}
