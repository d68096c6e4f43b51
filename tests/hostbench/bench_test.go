//go:build bench && linux

package hostbench

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"
	"text/tabwriter"
	"time"

	"perch/tests/rig"
)

const (
	keystrokes = 300
	drained    = 50_000_000
	fullPanes  = 5
	idlePanes  = 20
	idleTime   = 30 * time.Second
)

// pair holds perch's figure and tmux's.
type pair [2]float64

type bench struct {
	subjects [2]*subject
	table    *tabwriter.Writer
}

func TestFigures(t *testing.T) {
	rig.Run(t, func(w *rig.World) {
		w.WriteFile("/tmp/short", lines(func(n int) string { return fmt.Sprintln(n) }))
		w.WriteFile("/tmp/coloured", lines(colouredLine))
		b := bench{
			[2]*subject{start(w, "perch", "mux"), start(w, w.Tool("tmux"), "-u", "-f", "/dev/null")},
			tabwriter.NewWriter(os.Stdout, 0, 0, 3, ' ', 0),
		}
		fmt.Fprintf(b.table, "\tperch\t%s\tratio\taim\n", b.subjects[1].run("-V"))
		b.memory()
		b.echo()
		b.drain("short lines", "/tmp/short")
		b.drain("long coloured lines", "/tmp/coloured")
		b.idle()
		w.Check(b.table.Flush())
	})
}

func lines(line func(n int) string) string {
	var text strings.Builder
	for n := 1; text.Len() < drained; n++ {
		text.WriteString(line(n))
	}
	return text.String()
}

// colouredLine has 180 columns, in 20 colours.
func colouredLine(n int) string {
	var line []byte
	for word := range 20 {
		line = fmt.Appendf(line, "\x1b[38;5;%dm%08d ", (n+word)%256, n*20+word)
	}
	return string(line) + "\x1b[m\n"
}

func (b bench) row(name string, figures pair, aim string) {
	ratio := "-"
	if figures[1] > 0 {
		ratio = fmt.Sprintf("%.2f", figures[0]/figures[1])
	}
	fmt.Fprintf(b.table, "%s\t%.3f\t%.3f\t%s\t%s\n", name, figures[0], figures[1], ratio, aim)
}

// memory comes first, while no earlier garbage can lend the panes its room.
func (b bench) memory() {
	var each, first pair
	for i, s := range b.subjects {
		empty := s.residentMB()
		for n := range fullPanes {
			if s.open("head -n 6000 /tmp/coloured; READY; exec sleep 600"); n == 0 {
				first[i] = s.residentMB()
			}
		}
		each[i] = (s.residentMB() - empty) / fullPanes
	}
	b.row("A full pane, MB", each, "at most 10")
	b.row("  the whole server with one, MB", first, "")
}

// echo types into the two by turns, so that both meet the same machine.
func (b bench) echo() {
	var times [2][]time.Duration
	for _, s := range b.subjects {
		s.open("head -n 60 /tmp/coloured; stty raw -echo; READY; exec cat")
	}
	time.Sleep(time.Second)
	for range keystrokes {
		for i, s := range b.subjects {
			times[i] = append(times[i], s.timeToMark(mark))
			// Rubbed out, so that a redraw cannot pass for the next echo.
			_, _ = s.terminal.WriteString("\r \r")
			time.Sleep(15 * time.Millisecond)
		}
	}
	percentile := func(n int) (ms pair) {
		for i, s := range times {
			ms[i] = slices.Sorted(slices.Values(s))[len(s)*n/100].Seconds() * 1000
		}
		return ms
	}
	b.row("Echo of a key, median, ms", percentile(50), "ratio at most 1.5")
	b.row("  95th percentile, ms", percentile(95), "")
	for _, s := range b.subjects {
		s.run("kill-window")
	}
}

func (b bench) drain(name, file string) {
	var elapsed, processor pair
	for i, s := range b.subjects {
		s.open("READY; read _; cat " + file + "; echo '" + mark + "'; exec sleep 600")
		_, before := s.busy()
		elapsed[i] = s.timeToMark("\r").Seconds()
		_, after := s.busy()
		processor[i] = (after - before).Seconds()
		s.run("kill-window")
	}
	b.row("Draining 50 MB of "+name+", s", elapsed, "ratio at most 3")
	b.row("  processor time, s", processor, "")
}

func (b bench) idle() {
	for _, s := range b.subjects {
		for range idlePanes - fullPanes - 1 {
			s.run("new-window", "exec bash --norc")
		}
	}
	time.Sleep(3 * time.Second)
	var server, all pair
	add := func(sign float64) {
		for i, s := range b.subjects {
			own, total := s.busy()
			server[i] += sign * 100 * own.Seconds() / idleTime.Seconds()
			all[i] += sign * 100 * total.Seconds() / idleTime.Seconds()
		}
	}
	add(-1)
	time.Sleep(idleTime)
	add(1)
	b.row("20 idle panes, % of a core", server, "at most 0.05")
	b.row("  with the client and helpers", all, "")
}
