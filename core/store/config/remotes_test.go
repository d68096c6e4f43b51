package config

import (
	"strings"
	"testing"
)

func TestARemoteWithAMistakeIsLeftOut(t *testing.T) {
	for entry, want := range map[string]string{
		"name = 'b'\nssh = '-oProxyCommand=x'":          "options belong in ~/.ssh/config",
		"name = 'b'\nssh = 'b -p 22'":                   "options belong in ~/.ssh/config",
		"name = 'b'":                                    "either ssh",
		"name = 'b'\nssh = 'b'\ncommand = ['wsl']":      "not both",
		"name = 'b'\nssh = 'b'\nattach_command = ['x']": "with command only",
		"name = 'b@c'\nssh = 'b'":                       "one word",
		"name = 'A'\nssh = 'b'":                         "another name",
	} {
		got := save(t, newFile(t), "[[remote]]\nname = 'a'\ncommand = ['wsl', '-e']\n[[remote]]\n"+entry)
		if problems := got.Problems(); len(got.Remotes) != 1 || len(problems) != 1 || !strings.Contains(problems[0], want) {
			t.Errorf("%q gave %+v and %q", entry, got.Remotes, problems)
		}
	}
}
