package codex

import (
	"fmt"
	"strings"
	"testing"
)

func TestWhatAScriptSpellsOut(t *testing.T) {
	for script, want := range map[string]string{
		`const r = await tools.exec_command({"cmd": "make\nls", "yield_time_ms": 10 * f(1, 2)}); text(r.output);`: "Shell: make ↵ ls true",
		"await Promise.all([tools.exec_command({cmd: 'it\\'s \"x\"',}), tools.exec_command({cmd: `a\\$b`})])":     `Shell: it's "x" true, Shell: a$b true`,
		`tools.exec_command({cmd: "ls", workdir: "/here"}) // tools.exec_command({cmd: "no"})`:                    "Shell: ls true",
		`text("tools.exec_command({cmd: 'no'})"); await tools.mcp__db__drop({})`:                                  "mcp__db__drop false",
		`await tools.apply_patch("*** Begin Patch\n*** Add File: a.txt\n+x\n*** End Patch");`:                     "Edit: a.txt false",

		// The prompt does not show where or how these run.
		`tools.exec_command({cmd: "ls", workdir: "/elsewhere"})`:             "Shell: ls false",
		`tools.exec_command({cmd: "ls", workdir: dir})`:                      "Shell: ls false",
		`tools.exec_command({cmd: "ls", additional_permissions: {net: {}}})`: "Shell: ls false",

		// One computed command puts all in doubt.
		`tools.exec_command({cmd: "ls"}); tools.exec_command({cmd: "ls" + rest})`: "",
		"tools.exec_command({cmd: `ls ${dir}`})":                                  "",
		`tools.exec_command({cmd: "ls", ...more})`:                                "",
		`tools.exec_command({cmd: "ls", [key]: "rm"})`:                            "",
		`tools.exec_command({cmd})`:                                               "",
		`tools.exec_command({cmd: "ls"}); tools["exec_command"]({cmd: "rm"})`:     "",
		`tools.exec_command({cmd: "l\x73"})`:                                      "",
	} {
		var got []string
		for _, s := range scriptSteps(script, "/here") {
			got = append(got, fmt.Sprint(s.Detail, " ", s.Command))
		}
		if strings.Join(got, ", ") != want {
			t.Errorf("%s:\n got %q\nwant %q", script, got, want)
		}
	}
}
