package host

// A pane may hold a million lines, and reading them takes seconds. This file keeps such work from holding up the other
// panes: it is done in small steps, or on a snapshot without the lock. A short scrollback is dealt with on the spot,
// so that the commands of one request still see no output come between them.

import (
	"math"
	"runtime/debug"
	"runtime/metrics"
	"time"

	"perch/core/host/copymode"
	"perch/core/term/grid"
)

const (
	// stepPause leaves time between two steps for the keys and the output that have come meanwhile.
	stepPause = time.Millisecond
	// freeDelay gathers changes before memory is handed back, which is done only when the host holds over freeAbove.
	freeDelay = 2 * time.Second
	freeAbove = 32 << 20
)

// rewrap returns once so many of the newest lines of a grid are wrapped at its width. It may let go of the lock.
func (h *host) rewrap(g *grid.Grid, lines int) {
	for g.Rewrap(lines) {
		h.unlocked(func() { time.Sleep(stepPause) })
	}
}

// followResize brings the copy mode and the rest of the scrollback to the pane's size.
func (p *pane) followResize() {
	if p.copyMode != nil && !p.copyMode.Long() {
		p.copyMode.Resize(p.size[0], p.size[1])
	}
	if !p.grid.Rewrap(math.MaxInt) && (p.copyMode == nil || !p.copyMode.Long()) {
		return
	}
	p.behind = true
	if p.catchingUp {
		return
	}
	p.catchingUp = true
	go p.host.locked("a resize", func() {
		defer func() { p.catchingUp = false }()
		for p.behind {
			p.behind = false
			if p.copyMode != nil {
				p.changeCopyMode(func(*copymode.Mode) {})
				p.wakeViewers()
			}
			p.host.rewrap(p.grid, math.MaxInt)
		}
		p.host.applyChanges()
	})
}

// changeCopyMode runs work on the pane's copy mode, at the pane's size. It may let go of the lock, and the clients are
// shown the mode as it was until the work is done.
func (p *pane) changeCopyMode(work func(*copymode.Mode)) {
	mode := p.copyMode
	if !mode.Long() {
		work(mode.Mode)
		return
	}
	p.host.unlocked(mode.busy.Lock)
	defer mode.busy.Unlock()
	next := mode.Clone()
	size := p.size
	p.host.unlocked(func() {
		next.Resize(size[0], size[1])
		work(next)
	})
	mode.Mode = next
}

// capture passes some of a pane's lines to use. It may let go of the lock, for use too.
func (p *pane) capture(lines grid.Capture, use func(string)) {
	if lines.First >= 0 && lines.Last >= 0 || !p.grid.Long() {
		use(p.grid.Capture(lines))
		return
	}
	p.host.rewrap(p.grid, -max(min(lines.First, lines.Last), -math.MaxInt32))
	snapshot := p.grid.Snapshot()
	p.host.unlocked(func() { use(snapshot.Capture(lines)) })
}

// freeMemorySoon hands back to the system what a closed pane, a cleared scrollback or a large capture has left.
// Go's own collector waits for more to be allocated, which a quiet host may not do for minutes.
func (h *host) freeMemorySoon() {
	if h.freeing {
		return
	}
	h.freeing = true
	h.after(freeDelay, func() {
		h.freeing = false
		if memoryHeld() > freeAbove {
			h.unlocked(debug.FreeOSMemory)
		}
	})
}

func memoryHeld() uint64 {
	samples := []metrics.Sample{{Name: "/memory/classes/total:bytes"}, {Name: "/memory/classes/heap/released:bytes"}}
	metrics.Read(samples)
	return samples[0].Value.Uint64() - samples[1].Value.Uint64()
}
