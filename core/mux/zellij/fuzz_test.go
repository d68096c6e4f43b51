package zellij

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"perch/core/mux"
	"perch/core/sys/fuzztest"
	"perch/core/sys/proc/proctest"
	"perch/core/sys/run/runtest"
)

func FuzzLayout(f *testing.F) {
	const kdl = "tabs {\n tab {\n  position 1\n  active true\n }\n}\npanes {\n pane {\n  id 3\n  title %q\n  is_focused true\n  tab_position 1\n }\n}\n"
	fuzztest.Seed(f, fuzztest.Awkward()...)
	fuzztest.Seed(f, kdl, "}\npane {\nid 4")
	f.Fuzz(func(t *testing.T, s string) {
		if l := parseLayout(s); len(l.panes)+len(l.activeTabs) > strings.Count(s, "{") {
			t.Errorf("made up %+v", l)
		}
		if l := parseLayout(fmt.Sprintf(kdl, s)); !maps.Equal(l.panes, map[string]position{"terminal_3": {tab: 1, focused: true}}) || !l.mayHaveFocus("terminal_3") {
			t.Errorf("a title gives %+v", l)
		}
	})
}

func FuzzClients(f *testing.F) {
	fuzztest.Seed(f, "CLIENT_ID ZELLIJ_PANE_ID RUNNING_COMMAND\n1         terminal_3     claude --resume\n2 plugin_0\n", "\x1b[32;1mwork\x1b[m [Created 1s ago]\n")
	f.Fuzz(func(t *testing.T, out string) {
		if overlooked(out, nil) {
			return // it would be asked again
		}
		runner := runtest.New(t)
		runner.Expect("zellij", "--session=work", "action", "list-clients").Prints(out)
		table := &proctest.Table{}
		panes, err := session{Mux: New(table, runner), server: mux.Server{Kind: kind, Table: table}, socket: "/run/0.44.0/work"}.focused(t.Context())
		if err != nil || len(panes) > strings.Count(out, "\n")+1 || slices.Contains(panes, "") {
			t.Errorf("%q, %v", panes, err)
		}
	})
}
