//go:build unix

package host

import (
	"fmt"
	"runtime"
	"runtime/debug"
	"strings"
	"sync"
	"testing"

	"perch/core/host/script"
)

// meter is a lock that notes the most bytes that were allocated in one hold of it, as a measure of the work done.
type meter struct {
	sync.Mutex
	atLock, most uint64
}

func allocated() uint64 {
	var stats runtime.MemStats
	runtime.ReadMemStats(&stats)
	return stats.TotalAlloc
}

func (m *meter) Lock() {
	m.Mutex.Lock()
	m.atLock = allocated()
}

func (m *meter) Unlock() {
	m.most = max(m.most, allocated()-m.atLock)
	m.Mutex.Unlock()
}

// fillHistory has the newest pane print so many lines of 70 columns.
func fillHistory(h *host, lines int) (p *pane) {
	h.locked("the test", func() {
		p = h.panes()[len(h.panes())-1]
		for i := range lines {
			p.feed(fmt.Appendf(nil, "%07d %s\r\n", i, strings.Repeat("word ", 12)+"of"))
		}
	})
	return p
}

func TestALongScrollbackIsNeverGoneThroughUnderTheLock(t *testing.T) {
	const lines = 80_000
	// The meter sees what any goroutine allocates, so this host has no socket and no timer to take the lock meanwhile.
	lock := &meter{}
	h := newHost(Config{Table: noProcesses{}, Home: t.TempDir(), Environ: []string{"PATH=/usr/bin:/bin"}})
	h.mu = lock
	h.freeing = true
	defer h.locked("the test", h.killAll)
	do := func(commands string) string {
		run := &cmdContext{host: h, client: &client{host: h}}
		h.locked("the test", func() {
			if err := run.run(script.FromArgs(strings.Fields(commands))); err != nil {
				t.Errorf("%s: %v", commands, err)
			}
		})
		return run.out.String()
	}
	do("set -g history-limit 1000000 ; set -g automatic-rename off ; new -d cat")
	p := fillHistory(h, lines)
	caughtUp := func() bool {
		lock.Mutex.Lock()
		defer lock.Mutex.Unlock()
		return !p.catchingUp
	}
	for _, step := range []struct{ commands, prints string }{
		{"resizew -x 40", ""},
		{"capturep -p -S - -E -159977", "0000000 word word word word word word wo\n"},
		{"capturep -S - ; lsb -F #{buffer_size}", fmt.Sprintln(lines*72 + 1)},
		{"copy-mode", ""},
		{"send -X search-backward 0000001 ; display -p #{copy_cursor_line}", "0000001 word word word word word word wo\n"},
		{"resizew -x 80", ""},
		{"send -X begin-selection ; send -X history-bottom ; display -p #{selection_present}", "1\n"},
		{"send -X copy-selection ; lsb -F #{buffer_size}", fmt.Sprintf("%d\n%d\n", (lines-1)*71, lines*72+1)},
		{"send -X refresh-from-pane ; send -X history-top ; send -X next-paragraph", ""},
		{"clearhist ; display -p #{history_size}", "0\n"},
	} {
		lock.most = 0
		if printed := do(step.commands); printed != step.prints {
			t.Errorf("%s printed %.80q", step.commands, printed)
		}
		if !eventually(caughtUp) {
			t.Fatalf("the pane never caught up after %s", step.commands)
		}
		if lock.most > 3<<20 {
			t.Errorf("%s allocated %d bytes in one hold of the lock", step.commands, lock.most)
		}
	}
}

func TestTheMemoryOfAClosedPaneGoesBackToTheSystem(t *testing.T) {
	h := start(t)
	// Nothing but the host is to collect or to hand back.
	defer debug.SetGCPercent(debug.SetGCPercent(-1))
	debug.FreeOSMemory()
	before := memoryHeld()
	h.must("set -g history-limit 1000000 ; neww")
	p := fillHistory(h.host, 500_000)
	h.must("resizew -x 60 ; copy-mode ; killp")
	if !eventually(func() bool { return memoryHeld() < before+20<<20 }) {
		t.Errorf("the host holds %d MB, and held %d MB before the pane", memoryHeld()>>20, before>>20)
	}
	runtime.KeepAlive(p)
}
