package other

import (
	"strings"
	"testing"

	"perch/core/agent"
	"perch/core/harness"
	"perch/core/harness/harnesstest"
	"perch/core/sys/fuzztest"
	"perch/core/sys/proc"
)

func FuzzSigns(f *testing.F) {
	fuzztest.Seed(f, fuzztest.Files(f, "testdata/*.txt")...)
	var sessions []*session
	for _, program := range shipped() {
		sessions = append(sessions, newSession(proc.Process{}, program, "/a"))
	}
	f.Fuzz(func(t *testing.T, shown string) {
		for _, s := range sessions {
			s.Title, s.Screen.Screen = harness.Title{Readable: true, Text: shown}, harness.Screen{Readable: true, Text: shown}
			v := s.judge()
			if harnesstest.CheckVerdict(t, v); v.State == agent.Done || v.State == agent.Waiting && !strings.Contains(shown, v.Detail) {
				t.Errorf("%s: %+v", s.program.Name, v)
			}
		}
	})
}
