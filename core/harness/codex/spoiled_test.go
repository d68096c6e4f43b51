//go:build unix

package codex

import (
	"testing"

	"perch/core/sys/files/filestest"
)

func TestASpoiledFileLosesNoRow(t *testing.T) {
	s := newScene(t, true)
	s.start(1, "--no-daemon")
	s.record(s.load(1, 0, "own"), turnBegins)
	filestest.SpoilEach(t, s.dir, func() {
		if r := s.newObserver(s.table).Observe(s.news); len(r.Sightings) != 1 {
			t.Errorf("got %+v", r)
		}
	})
	s.expect("1 own working")
}
