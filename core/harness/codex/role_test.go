package codex

import (
	"strings"
	"testing"
)

func TestRoles(t *testing.T) {
	const id = "01a2ac63-0bab-7a93-9a2f-8de5a817f081"
	for line, want := range map[string]role{
		"/opt/bin/codex": {kind: kindTerminal},
		"codex-x86_64-unknown-linux-musl -m exec": {kind: kindTerminal},
		"codex -- update":                         {kind: kindTerminal},
		"codex -c a=b resume " + id:               {kind: kindTerminal, alone: true, resumes: id},
		"codex resume --last":                     {kind: kindTerminal},
		"codex --remote=ws://host":                {kind: kindTerminal, remote: true},
		"codex -C dir exec hello":                 {kind: kindScripted, alone: true},
		"codex app-server --managed-daemon":       {kind: kindServer},
		"codex app-server":                        {},
		"codex login":                             {},
		"codex --version":                         {},
		"codex --codex-run-as-apply-patch x":      {},
		"codex-linux-sandbox ls":                  {},
		"/bin/sh /home/user/bin/codex":            {},
	} {
		if got := roleOf(strings.Fields(line)); got != want {
			t.Errorf("%s: got %+v, want %+v", line, got, want)
		}
	}
}
