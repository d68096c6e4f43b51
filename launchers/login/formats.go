package login

import (
	"errors"
	"fmt"
	"html"
	"strings"
)

const wrapper = "/usr/bin/env "

// desktopEntry is XDG autostart.
type desktopEntry struct{}

var _ format = desktopEntry{}

func (desktopEntry) compose(program string) ([]byte, error) {
	// These can be escaped, but GLib or systemd then fails to start the program.
	if strings.ContainsAny(program, `%\=`) {
		return nil, fmt.Errorf(`desktops cannot start a program with %%, \ or = in its path; move %s, or link to it from ~/.local/bin`, program)
	}
	// One backslash quotes the character, and the file's own escaping doubles it.
	quoted := strings.NewReplacer(`"`, `\\"`, "`", "\\\\`", "$", `\\$`).Replace(program)
	command := `"` + quoted + `"`
	if strings.ContainsAny(program, `"'`) {
		// systemd, which starts the entries of some desktops, allows quotes in an argument but not in a program's path.
		command = wrapper + command
	}
	return fmt.Appendf(nil, `[Desktop Entry]
Type=Application
Name=perch
Comment=See which coding agent needs you
Exec=%s
Icon=perch
Terminal=false
StartupNotify=false
`, command), nil
}

func (desktopEntry) program(content []byte) (string, error) {
	values := map[string]string{}
	for line := range strings.Lines(string(content)) {
		key, value, _ := strings.Cut(line, "=")
		key = strings.TrimSpace(key)
		if values[key] == "" {
			values[key] = strings.TrimSpace(value)
		}
	}
	// Desktops' own settings switch an entry off in these two ways.
	if strings.EqualFold(values["Hidden"], "true") || strings.EqualFold(values["X-GNOME-Autostart-enabled"], "false") {
		return "", nil
	}
	command := strings.ReplaceAll(strings.TrimPrefix(values["Exec"], wrapper), `\\`, `\`)
	if command == "" {
		return "", errors.New("it names no program")
	}
	if command[0] != '"' {
		return strings.Fields(command)[0], nil
	}
	var program []byte
	for i := 1; i < len(command) && command[i] != '"'; i++ {
		if command[i] == '\\' && i+1 < len(command) {
			i++
		}
		program = append(program, command[i])
	}
	return string(program), nil
}

const label = "app.perch"

// launchAgent is launchd's property list. launchd reads it at the next login; loading it now would start a second perch.
type launchAgent struct{}

var _ format = launchAgent{}

// A crash is restarted and Quit stays quit, and what perch started is left running either way.
func (launchAgent) compose(program string) ([]byte, error) {
	return fmt.Appendf(nil, `<?xml version="1.0" encoding="UTF-8"?>
<!DOCTYPE plist PUBLIC "-//Apple//DTD PLIST 1.0//EN" "http://www.apple.com/DTDs/PropertyList-1.0.dtd">
<plist version="1.0">
<dict>
	<key>Label</key><string>%[1]s</string>
	<key>AssociatedBundleIdentifiers</key><array><string>%[1]s</string></array>
	<key>ProgramArguments</key><array><string>%[2]s</string></array>
	<key>RunAtLoad</key><true/>
	<key>KeepAlive</key><dict><key>SuccessfulExit</key><false/></dict>
	<key>AbandonProcessGroup</key><true/>
	<key>LimitLoadToSessionType</key><string>Aqua</string>
	<key>ProcessType</key><string>Interactive</string>
</dict>
</plist>
`, label, html.EscapeString(program)), nil
}

func (launchAgent) program(content []byte) (string, error) {
	_, rest, _ := strings.Cut(string(content), "<key>ProgramArguments</key>")
	_, rest, _ = strings.Cut(rest, "<string>")
	program, _, ok := strings.Cut(rest, "</string>")
	if !ok {
		return "", errors.New("it names no program")
	}
	return html.UnescapeString(program), nil
}
