package login

import (
	"errors"
	"fmt"
	"html"
	"strings"
)

const label = "app.perch"

// launchAgent is launchd's property list. launchd reads it at the next login; loading it now would start a second perch.
type launchAgent struct{}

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
