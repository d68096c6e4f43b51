package claude

import (
	"strings"

	"perch/core/harness"
)

// startupQuestion says what a start-up dialog on the screen asks, if it is one that perch knows.
func startupQuestion(screen string) string {
	words := harness.JoinWrapped([]string{screen})
	if showsInputBox(screen) {
		return ""
	}
	for _, dialog := range []struct{ phrase, question string }{
		{"trust this folder", "Do you trust this folder?"},
		{"use this API key", "Use the API key from the environment?"},
		{"Select login method", "Log in to Claude Code"},
		{"Choose the text style", "First run: choose a theme"},
		{"Bypass Permissions mode", "Accept Bypass Permissions mode?"},
		{"Enter to confirm", "A start-up dialog needs an answer"},
	} {
		if strings.Contains(words, dialog.phrase) {
			return dialog.question
		}
	}
	return ""
}

// Only the input box has a no-break space after its mark.
func showsInputBox(screen string) bool { return strings.Contains(screen, "\n❯\u00a0") }
