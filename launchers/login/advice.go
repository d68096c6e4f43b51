package login

import (
	"fmt"
	"runtime"
	"slices"
	"strings"
)

// Advice says what else it takes to start a program at login, such as a line for a compositor that ignores autostart entries.
func Advice(getenv func(string) string, program string) string {
	if strings.ContainsAny(program, " \"'`$&;,|<>()*?[]{}#!~\\") {
		program = "'" + strings.ReplaceAll(program, "'", `'\''`) + "'"
	}
	desktops := strings.Split(strings.ToLower(getenv("XDG_CURRENT_DESKTOP")), ":")
	for _, c := range []struct{ name, socket, file, line string }{
		{"sway", "SWAYSOCK", "sway/config", "exec %s"},
		{"Hyprland", "HYPRLAND_INSTANCE_SIGNATURE", "hypr/hyprland.conf", "exec-once = %s"},
		{"i3", "I3SOCK", "i3/config", "exec --no-startup-id %s"},
		{"river", "", "river/init", "%s &"},
		{"labwc", "", "labwc/autostart", "%s &"},
	} {
		if slices.Contains(desktops, strings.ToLower(c.name)) || desktops[0] == "" && getenv(c.socket) != "" {
			return fmt.Sprintf("%s does not read autostart entries by itself. Add this line to ~/.config/%s:\n"+c.line, c.name, c.file, program)
		}
	}
	if runtime.GOOS == "linux" && strings.ContainsAny(program, "$`") {
		return "Desktops that start programs through systemd cannot start a path with $ or a backtick. Link to perch from ~/.local/bin, and run `perch login on` again."
	}
	return ""
}
