//go:build unix

package opencode

import (
	"testing"

	"perch/core/harness"
	"perch/core/sys/files/filestest"
)

func TestASpoiledFileLosesNoRow(t *testing.T) {
	s, now := newScene(t), clock("08:53:00")
	s.rewind(now, "")
	filestest.SpoilEach(t, s.dir, func() {
		if r := spec.Observer(&s.table, s.user).Observe(harness.News{Now: now, Started: s.processes}); len(r.Sightings) != 1 {
			t.Errorf("got %+v", r)
		}
	})
	s.expect(now, "done  All done.")
}
