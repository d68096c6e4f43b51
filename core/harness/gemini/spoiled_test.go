//go:build unix

package gemini

import (
	"path/filepath"
	"testing"

	"perch/core/agent"
	"perch/core/sys/files/filestest"
)

func TestASpoiledFileLosesNoRow(t *testing.T) {
	s := newScene(t)
	s.launch(11)
	s.begin("one")
	s.record("one", "user", "Hello")
	s.record("one", "gemini", "All done.")
	s.write("logs.json", `[{"sessionId":"one","message":"Hello"}]`)
	home, started := filepath.Join(s.dir, "..", "..", ".."), s.started
	afresh := func() {
		s.Observer = spec().Observer(s.table, home)
		s.started = started
	}
	filestest.SpoilEach(t, home, func() {
		afresh()
		if s.row(11); len(s.report.Sightings) != 1 {
			t.Errorf("got %+v", s.report)
		}
	})
	afresh()
	s.expect(11, agent.Done, "All done.")
}
