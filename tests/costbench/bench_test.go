//go:build bench && linux

package costbench

import (
	"bufio"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"perch/tests/rig"
)

const (
	sessions = 10
	idleTime = 40 * time.Second
	rounds   = 40
)

func TestFigures(t *testing.T) {
	rig.Run(t, func(w *rig.World) {
		d := w.Desktop()
		var agents []*rig.Claude
		for i := range sessions {
			agents = append(agents, w.Claude(fmt.Sprint("project-", i), "--name", fmt.Sprint("agent-", i)))
			agents[i].Say("do:say Ready.")
		}
		w.Start(rig.Command("sh", "-c", "for i in $(seq 500); do sleep 600 & done; while :; do sleep 0.2; done"))
		w.Eventually("ten rows", func() bool { return len(w.Ls().Agents) == sessions })
		for i := range sessions {
			w.Must("perch", "dismiss", fmt.Sprint("agent-", i))
		}
		report("perch ls, no tray", timed(func(int) { w.Must("perch", "ls") }))

		tray := w.Serve(rig.PerchCommand())
		d.TrayOf(tray).Await("agent-9")
		time.Sleep(3 * time.Second)
		idle(w, tray.PID)

		report("perch ls, tray up", timed(func(int) { w.Must("perch", "ls") }))
		report("State on disk to watch --json", stateLatency(w, agents[0]))

		d.Xterm(rig.Command("tmux", "attach"))
		w.Eventually("a client", func() bool { return w.Must("tmux", "list-clients") != "" })
		report("perch open, tmux in xterm", timed(func(i int) { w.Must("perch", "open", fmt.Sprint("agent-", i%sessions)) }))
	})
}

func timed(each func(round int)) (times []time.Duration) {
	for i := range rounds {
		began := time.Now()
		each(i)
		times = append(times, time.Since(began))
	}
	return times
}

func report(name string, times []time.Duration) {
	slices.Sort(times)
	ms := func(percent int) float64 { return times[len(times)*percent/100].Seconds() * 1000 }
	fmt.Printf("%-32s median %.1f ms, p95 %.1f ms\n", name, ms(50), ms(95))
}

func idle(w *rig.World, pid int) {
	read := func(path string) string {
		content, err := os.ReadFile(path)
		w.Check(err)
		return string(content)
	}
	own := "/proc/" + strconv.Itoa(pid)
	// Clock ticks are too coarse for the processor time. A child leaves its page faults behind.
	sample := func() (ran time.Duration, childFaults string) {
		threads, _ := filepath.Glob(own + "/task/*/schedstat")
		for _, thread := range threads {
			nanoseconds, _ := strconv.ParseInt(strings.Fields(read(thread))[0], 10, 64)
			ran += time.Duration(nanoseconds)
		}
		return ran, strings.Fields(read(own + "/stat"))[10]
	}
	before, faultsBefore := sample()
	time.Sleep(idleTime)
	after, faultsAfter := sample()
	fmt.Printf("%-32s %.3f%% of a core, child processes: %t\n", "Idle", 100*(after-before).Seconds()/idleTime.Seconds(), faultsAfter != faultsBefore)

	megabytes := func(field string) float64 {
		kB, _ := strconv.ParseFloat(regexp.MustCompile(field + `:\s*(\d+)`).FindStringSubmatch(read(own + "/status"))[1], 64)
		return kB / 1024
	}
	fmt.Printf("%-32s %.1f MB resident, %.1f MB anonymous\n", "Memory", megabytes("VmRSS"), megabytes("RssAnon"))
}

// stateLatency turns a session's own registry file from idle to busy and back, as Claude Code would.
func stateLatency(w *rig.World, c *rig.Claude) []time.Duration {
	entry, err := os.ReadFile(c.EntryPath())
	w.Check(err)
	watch := exec.Command("perch", "watch", "--json")
	output, err := watch.StdoutPipe()
	w.Check(err)
	w.Check(watch.Start())
	defer func() { _ = watch.Process.Kill() }()
	lines := bufio.NewScanner(output)
	lines.Scan()
	return timed(func(i int) {
		status := []string{`"busy"`, `"idle"`}[i%2]
		w.Check(os.WriteFile(c.EntryPath(), []byte(strings.Replace(string(entry), `"idle"`, status, 1)), 0o600))
		for lines.Scan() && strings.Contains(lines.Text(), `"state":"working"`) != (i%2 == 0) {
			continue
		}
		w.Check(lines.Err())
	})
}
