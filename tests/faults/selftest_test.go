//go:build linux

package faults_test

import (
	"testing"

	"perch/tests/rig"
)

func TestTheSelfTestFailsWithNoFileEventsAndNoDesktop(t *testing.T) {
	rig.Run(t, func(w *rig.World) {
		c := newCell(w)
		c.sh("echo 0 >/proc/sys/user/max_inotify_instances")
		serve(w, c.command("perch"))
		w.Exits(rig.PerchCommand("doctor", "--live"), 1,
			"failed     file events", "raise fs.inotify", "failed     icon", "failed     terminal", "failed     notification", "not tried  login item")
	})
}
