package watch

import (
	"reflect"
	"testing"

	"perch/core/agent"
	"perch/core/harness"
)

func TestAForkOverlapsWithItsOriginOnlyOnceOneEditsAgain(t *testing.T) {
	inherited := harness.ChangedFile{Path: "/a", ID: "call 1"}
	o := overlaps{
		changed: map[agent.ID][]harness.ChangedFile{
			"origin": {inherited, {Path: "/b", ID: "call 2"}, {Path: "/slow", ID: "call 3"}},
			"fork":   {inherited, {Path: "/link", ID: "call 4"}, {Path: "/slower", ID: "call 5"}},
		},
		resolved: map[string]string{"/a": "/a", "/b": "/b", "/link": "/b"},
	}
	want := map[agent.ID][]agent.Overlap{"origin": {{Agent: "fork", Files: []string{"/b"}}}, "fork": {{Agent: "origin", Files: []string{"/b"}}}}
	if got := o.find(); !reflect.DeepEqual(got, want) {
		t.Errorf("found %v", got)
	}
}
