//go:build linux

package faults_test

import (
	"os"
	"os/exec"
	"testing"

	"perch/tests/rig"
)

func TestTheTrayOutlivesTheReaderOfItsOutput(t *testing.T) {
	rig.Run(t, func(w *rig.World) {
		d := w.DesktopWithoutPanel()
		reader, writer, err := os.Pipe()
		w.Check(err)
		w.Check(reader.Close())
		tray := exec.Command(rig.Bin + "/perch")
		tray.Stdout = writer
		tray.Stderr = writer
		w.Check(tray.Start())

		// Its greeting has gone into the closed pipe by the time of its first notification.
		d.AwaitNotification("perch is watching")
		w.StandInIn(w.OnPty(rig.Shell()), "api", rig.Launch{}).Ask("make")
		d.AwaitNotification("make")
		w.MustPerch("quit")
		if err := tray.Wait(); err != nil {
			t.Errorf("the tray ended with %v", err)
		}
	})
}
