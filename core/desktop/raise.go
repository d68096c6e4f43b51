package desktop

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
)

// Landing is how near a raise came.
type Landing struct {
	Window Window
	// Note is empty when the very terminal is in front.
	Note string
	// TabChosen is set when the emulator switched to the tab, even if its window could not be raised.
	TabChosen bool
}

// Raise brings the host's window to the front, on its tab where the emulator allows that.
func (s *Survey) Raise(ctx context.Context, h Emulator) (Landing, error) {
	var landing Landing
	if h.Reach == Windowless {
		h = h.throughFallback(ctx)
	}
	exact := s.alone(h)
	var refusal error
	if tab := s.tabOf(h); tab != nil && !exact {
		refusal = tab.choose(ctx)
		landing.TabChosen = refusal == nil
		exact = landing.TabChosen
	}
	if h.Reach != Windowed {
		return landing, h.unreachable()
	}
	window, certain := s.window(h)
	if certain && !exact && !h.screen.AppsOnly {
		_ = h.screen.Backend.Raise(ctx, window) // so that nobody waits for the probe; a failure shows below
	}
	if !certain || !exact {
		if found, ok := s.probe(ctx, h); ok {
			window, certain, exact = found, true, true // only the front tab names a window
		}
	}
	if !certain {
		window, certain = s.guess(h)
	}
	switch {
	case !certain:
		landing.Note = fmt.Sprintf("Raised a window of %s; perch cannot tell which of them holds the agent.", h.appName())
	case !exact && h.Tab.PID != 0:
		landing.Note = fmt.Sprintf("Raised the window of %s; perch cannot choose the tab there.%s", h.appName(), tabAdvice(h, refusal))
	}
	landing.Window = window
	return landing, h.screen.Backend.Raise(ctx, window)
}

func (h Emulator) appName() string { return strings.TrimSuffix(h.App.Name, "-") }

func (h Emulator) throughFallback(ctx context.Context) Emulator {
	if h.screen.err == nil || h.screen.Fallback == nil {
		return h
	}
	partial := &screen{System: System{Backend: h.screen.Fallback}, session: h.screen.session}
	if partial.list(ctx); len(partial.ownedBy(h.App.PID)) > 0 {
		h.screen, h.Reach = partial, Windowed
	}
	return h
}

// guess picks among an app's windows. An editor has one a project, titled with its folder, so a
// title that alone names a folder around the process is as good as certain.
func (s *Survey) guess(h Emulator) (w Window, certain bool) {
	owned := h.screen.ownedBy(h.App.PID)
	if kindOf(h.App.Name) != editorApp {
		return owned[0], false
	}
	dir, _ := s.Procs.Cwd(h.process.PID)
	for ; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		named := slices.DeleteFunc(slices.Clone(owned), func(w Window) bool { return !titleNames(w.Title, filepath.Base(dir)) })
		if len(named) > 0 {
			return named[0], len(named) == 1
		}
	}
	return owned[0], false
}

func titleNames(title, folder string) bool {
	return slices.Contains(strings.Split(strings.NewReplacer(" — ", " - ", " – ", " - ").Replace(title), " - "), folder)
}
