// Package login makes perch start when the person logs in: by an autostart entry, a LaunchAgent or the Run key.
package login

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"perch/core/sys/files"
	"perch/core/sys/run"
)

// Item is this system's way to start perch at login.
type Item interface {
	// Path is the file that holds it, and empty where none does.
	Path() string
	// Where names it for the person.
	Where() string
	// Program returns what it starts, and empty while it is off.
	Program() (string, error)
	TurnOn(program string) error
	TurnOff() error
}

// format is how a file says what to start.
type format interface {
	compose(program string) ([]byte, error)
	// program returns empty for a file that is switched off.
	program(content []byte) (string, error)
}

// fileItem is an Item that is on while its file is there.
type fileItem struct {
	path string
	format
}

var _ Item = fileItem{}

func (f fileItem) Path() string  { return f.path }
func (f fileItem) Where() string { return f.path }

func (f fileItem) Program() (string, error) {
	content, err := files.Read(f.path, 1<<20)
	if errors.Is(err, fs.ErrNotExist) {
		return "", nil
	}
	if err != nil {
		return "", err
	}
	return f.program(content)
}

func (f fileItem) TurnOn(program string) error {
	if unwritable(program) {
		return fmt.Errorf("a login item cannot name %q; move it, or link to it from ~/.local/bin", program)
	}
	content, err := f.compose(program)
	if err != nil {
		return err
	}
	if err := os.MkdirAll(filepath.Dir(f.path), 0o700); err != nil {
		return err
	}
	return files.Replace(f.path, content, 0o644)
}

func (f fileItem) TurnOff() error {
	if err := os.Remove(f.path); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}

// switchedItem also has a switch in macOS's Login Items, which only the person can turn.
type switchedItem struct {
	fileItem
	switchedOff func(path string) bool
}

var _ Item = switchedItem{}

func (s switchedItem) Program() (string, error) {
	program, err := s.fileItem.Program()
	if program != "" && s.switchedOff(s.path) {
		return "", nil
	}
	return program, err
}

func (s switchedItem) TurnOn(program string) error {
	err := s.fileItem.TurnOn(program)
	if err == nil && s.switchedOff(s.path) {
		return errors.New("perch is switched off in System Settings > General > Login Items; switch it on there")
	}
	return err
}

// unwritable reports a path that neither a property list nor a desktop entry can hold.
func unwritable(program string) bool {
	return strings.ContainsFunc(program, func(r rune) bool {
		return r == utf8.RuneError || unicode.In(r, unicode.Cc, unicode.Noncharacter_Code_Point)
	})
}

// StablePath returns a path to the running program that will still be right after an upgrade. Package managers
// keep each version in a folder of its own, so it prefers the first of the aliases that leads to the same file.
func StablePath(self string, aliases ...string) (string, error) {
	if target, err := filepath.EvalSymlinks(self); err == nil {
		self = target
	}
	slashed := filepath.ToSlash(self)
	switch {
	case regexp.MustCompile(`/go-build\d*/|/[0-9a-f]{64}-d/`).MatchString(slashed):
		return "", errors.New("this perch is a temporary build of `go run`; install it with `go install ./cmd/perch`, or on a Mac with `packaging/macos/install`, and try again from that one")
	case strings.Contains(slashed, "/AppTranslocation/"):
		return "", errors.New("macOS runs this perch from a temporary copy; move perch.app to Applications, and try again from there")
	case strings.Contains(slashed, ".app/Contents/MacOS/"):
		// Started through a link, it would not know its bundle, which notifications need. Homebrew's opt is a link above the bundle.
		return regexp.MustCompile(`/Cellar/([^/]+)/[^/]+/`).ReplaceAllString(self, "/opt/$1/"), nil
	}
	running, err := os.Stat(self)
	if err != nil {
		return "", err
	}
	for _, alias := range aliases {
		if info, err := os.Stat(alias); err == nil && filepath.IsAbs(alias) && os.SameFile(info, running) {
			return alias, nil
		}
	}
	return self, nil
}

// Advice says what else it takes to start a program at login, such as a line for a compositor that ignores autostart entries.
func Advice(getenv func(string) string, program string) string {
	if strings.ContainsAny(program, " \"'`$&;,|<>()*?[]{}#!~\\") {
		program = run.ShellLine(program)
	}
	desktops := strings.Split(strings.ToLower(getenv("XDG_CURRENT_DESKTOP")), ":")
	type compositor struct{ name, socket, file, line string }
	hyprland := compositor{"Hyprland", "HYPRLAND_INSTANCE_SIGNATURE", "hypr/hyprland.conf", "exec-once = %s"}
	// Hyprland 0.55 and later read this file in place of the other.
	config := cmp.Or(getenv("XDG_CONFIG_HOME"), filepath.Join(getenv("HOME"), ".config"))
	if _, err := os.Stat(filepath.Join(config, "hypr/hyprland.lua")); err == nil {
		hyprland.file = "hypr/hyprland.lua"
		hyprland.line = `hl.on("hyprland.start", function() hl.exec_cmd(%q) end)`
	}
	for _, c := range []compositor{
		{"sway", "SWAYSOCK", "sway/config", "exec %s"},
		hyprland,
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
