package watch

import (
	"context"
	"slices"

	"github.com/charmbracelet/x/ansi"

	"perch/core/harness"
	"perch/core/mux"
	"perch/core/sys/proc"
)

// knownPane returns the pane that a process's row was placed in, if any, which spares a call to find it.
func (w *Watcher) knownPane(ref proc.Ref) mux.Pane {
	for _, pl := range w.placements {
		if pl.process.Ref == ref {
			return pl.pane
		}
	}
	return nil
}

func (w *Watcher) readScreen(ctx context.Context, ref proc.Ref, known mux.Pane) harness.Screen {
	p, err := proc.Find(w.Table, ref)
	if err != nil {
		return harness.Screen{}
	}
	if screen := capture(ctx, known); screen.Readable {
		return screen
	}
	pane, _ := w.Muxes.Locate(ctx, mux.Subject{Process: p})
	return capture(ctx, pane)
}

func capture(ctx context.Context, pane mux.Pane) harness.Screen {
	capturer, ok := pane.(mux.Capturer)
	if !ok {
		return harness.Screen{}
	}
	styled, err := capturer.Capture(ctx)
	return harness.Screen{Readable: err == nil, Text: ansi.Strip(styled), Styled: styled}
}

// checkSilence wakes the observers whose silent terminals have been written to, and reports whether there are any.
func (w *Watcher) checkSilence() (stirred bool) {
	for _, s := range append(slices.Clip(w.sources), &w.prompts.source) {
		for tty, since := range s.report.Silent {
			if !proc.SilentSince(tty, since) {
				s.due, stirred = true, true
			}
		}
	}
	return stirred
}
