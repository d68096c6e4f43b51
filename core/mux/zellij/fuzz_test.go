package zellij

import (
	"fmt"
	"maps"
	"strings"
	"testing"

	"perch/core/fuzztest"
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
