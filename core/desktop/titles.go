package desktop

import (
	"context"
	"fmt"

	"perch/core/sys/proc"
)

// Title is the title of a terminal's window, or why that cannot be told.
type Title struct {
	Text string
	Err  error
}

// Titles takes one look for processes that are in no pane. It changes nothing, so it has an answer
// only where a window provably holds that one terminal: only the front tab names a window.
func (d *Desktop) Titles(ctx context.Context, processes []proc.Process) map[proc.Ref]Title {
	s := d.Survey()
	titles := make(map[proc.Ref]Title, len(processes))
	for _, p := range processes {
		titles[p.Ref] = s.title(ctx, p)
	}
	return titles
}

func (s *Survey) title(ctx context.Context, p proc.Process) Title {
	h, wrapper := s.Trace(ctx, p)
	switch {
	case wrapper != nil:
		return Title{Err: fmt.Errorf("it runs inside %s", wrapper.Name)}
	case h.Reach != Windowed:
		return Title{Err: h.unreachable()}
	}
	if window, certain := s.window(h); certain && s.alone(h) {
		return Title{Text: window.Title}
	}
	return Title{Err: fmt.Errorf("%s shows other terminals too", h.appName())}
}
