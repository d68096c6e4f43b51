package tests

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"

	"perch/tests/rig"
)

// doctorFinds wants findings that start with each text, spelled "status name: detail". It returns the plain report.
func doctorFinds(w *rig.World, wanted ...string) string {
	w.T.Helper()
	printed := w.Must("perch", "doctor", "--json")
	var report struct {
		Version  int
		Findings []struct{ Section, Name, Status, Detail, Cure string }
	}
	w.Check(json.Unmarshal([]byte(printed), &report))
	var lines []string
	for _, f := range report.Findings {
		lines = append(lines, f.Status+" "+f.Name+": "+f.Detail)
		if f.Section == "" || f.Status != "ok" && f.Cure == "" {
			w.T.Errorf("no section or no cure: %+v", f)
		}
	}
	for _, want := range wanted {
		if !slices.ContainsFunc(lines, func(line string) bool { return strings.HasPrefix(line, want) }) {
			w.T.Errorf("no %q in\n%s", want, strings.Join(lines, "\n"))
		}
	}
	plain := w.Must("perch", "doctor")
	for _, private := range []string{rig.Home, "/user", "secret", "DISPLAY="} {
		if report.Version != 1 || strings.Contains(printed+plain, private) {
			w.T.Errorf("%q is in\n%s", private, plain)
		}
	}
	return plain
}

func TestDoctorSaysWhatIsThereAndIsSafeToPaste(t *testing.T) {
	rig.Run(t, func(w *rig.World) {
		t.Log(doctorFinds(w, "note running: no", "ok settings: the defaults", "note launch at login: off", "ok claude: 2.1.",
			"note claude status line: not perch's", "ok tmux: 3.", "ok screen: 4.", "note zellij: not found", "note tray: no session bus", "note windows: no graphical session"))

		d := w.Desktop()
		w.Claude("secret-project").Say("do:bash echo secret")
		w.WriteFile("/tmp/user/zellij", "#!/bin/sh\necho zellij 0.43.1 secret\n")
		w.WriteFile(settingsPath, "terminal = 'xterm'\nopen = 'secret'\n[paths]\nzellij = '/tmp/user/zellij'\n[config_folders]\nclaude = '~/absent'\n")
		w.Must("perch", "login", "on")
		d.Tray()
		t.Log(doctorFinds(w, "ok running: the tray", "problem settings: ~/.config/perch/config.toml has 1 mistake",
			"ok launch at login: on, starts ~/.local/bin/perch", "ok claude folder: ~/.claude", "problem claude folder: ~/absent",
			"ok zellij: 0.43.1 at /tmp/<user>/zellij", "ok tray", "ok notifications: dunst", "ok terminal: xterm, from the settings", "ok windows: raised through X11"))

		d.StopPanel()
		d.StopNotifier()
		w.WriteFile(settingsPath, "terminal = 'ptyxis'\n")
		doctorFinds(w, "problem tray", "problem notifications", "problem terminal: ptyxis")
	})
}
