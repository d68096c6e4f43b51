//go:build bench && linux

package bench

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"perch/core/agent"
	"perch/tests/rig"
)

// toolResult is one record of about that many bytes.
func toolResult(size int) string {
	return `{"type":"user","message":{"content":[{"type":"tool_result","tool_use_id":"old","content":"` + strings.Repeat("x", size) + `"}]}}` + "\n"
}

// transcripts measures what the tray reads and spends on a session whose transcript is large or awkward.
func transcripts(w *rig.World) {
	tray := startTray(w, w.Desktop())
	cost, list := meter{w, tray.PID}, followPerch(w)
	appendTo := func(s *rig.StandIn, text string) {
		w.Check(os.MkdirAll(filepath.Dir(s.TranscriptPath()), 0o755))
		file, err := os.OpenFile(s.TranscriptPath(), os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600)
		w.Check(err)
		_, err = file.WriteString(text)
		w.Check(err)
		w.Check(file.Close())
	}
	measure := func(name, aim string, s *rig.StandIn, write func()) {
		time.Sleep(time.Second)
		before, read := cost.usage(), cost.field("io", "rchar")
		write()
		s.Ask("make check")
		list.await(s.PID, string(agent.Waiting))
		time.Sleep(time.Second)
		spent := cost.usage().own - before.own
		row(name, fmt.Sprintf("%.1f MB read, %s ms", float64(cost.field("io", "rchar")-read)/1e6, milliseconds(spent)), "", aim)
		w.Eventually("the call in the row", func() bool { return len(rig.Rows(w.Ls(), rig.PID(s.PID), rig.Detail("make check"))) == 1 })
		s.End()
		w.Check(os.Remove(s.TranscriptPath()))
	}

	megabyte := strings.Repeat(toolResult(1900), 500)
	for _, size := range []struct {
		name, aim string
		megabytes int
	}{{"10 MB", "", 10}, {"1 GB", "as for 10 MB", 1000}} {
		s := w.StandIn("long")
		aside := s.TranscriptPath() + ".aside"
		w.WriteFile(aside, "")
		file, err := os.OpenFile(aside, os.O_WRONLY, 0)
		w.Check(err)
		for range size.megabytes {
			_, err = file.WriteString(megabyte)
			w.Check(err)
		}
		w.Check(file.Close())
		measure("A transcript of "+size.name+": finding its wait", size.aim, s, func() { w.Check(os.Rename(aside, s.TranscriptPath())) })
	}
	for _, size := range []struct {
		name, aim string
		bytes     int
	}{{"20 MB", "", 20e6}, {"200 MB", "bounded", 200e6}} {
		s, line := w.StandIn("wide"), toolResult(size.bytes)
		s.Work()
		measure("A line of "+size.name, size.aim, s, func() {
			// Left last for a moment, it is all that perch finds at the end of the file.
			appendTo(s, line)
			time.Sleep(time.Second)
		})
	}
	s, line := w.StandIn("split"), toolResult(20e6)
	s.Work()
	measure("A line of 20 MB in 200 writes", "about its size", s, func() {
		for piece := len(line)/200 + 1; line != ""; line = line[min(piece, len(line)):] {
			appendTo(s, line[:min(piece, len(line))])
			time.Sleep(10 * time.Millisecond)
		}
	})
}
