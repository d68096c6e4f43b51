package start

import (
	"strings"
	"testing"
)

func TestFlagsAreNamedWithoutTheirValues(t *testing.T) {
	for line, want := range map[string]string{
		"claude": "",
		"claude --model opus --settings={secret}":  "--model --settings",
		"claude --add-dir a --add-dir b -- --text": "--add-dir",
		"/usr/bin/node --no-warnings cli.js -y":    "-y",
		"claude - -1":                              "",
	} {
		if got := strings.Join(flagNames(strings.Fields(line)), " "); got != want {
			t.Errorf("%s: got %q, want %q", line, got, want)
		}
	}
}
