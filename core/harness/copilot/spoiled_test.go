//go:build unix

package copilot

import (
	"testing"

	"perch/core/sys/files/filestest"
)

func TestASpoiledFileLosesNoRow(t *testing.T) {
	s := newScene(t)
	now := s.upTo("assistant.turn_end", 2)
	s.write("session-state/one/workspace.yaml", "name: api\n")
	s.write("open-sessions-state.json", `{"one":{"working":false}}`)
	filestest.SpoilEach(t, s.home, func() {
		if _, r := s.observe(now); len(r.Sightings) != 1 {
			t.Errorf("got %+v", r)
		}
	})
	s.expect(now, "done  All done.")
}
