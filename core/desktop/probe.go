package desktop

import (
	"context"
	"crypto/rand"
	"os"
	"slices"
	"strings"
	"syscall"
	"time"

	"perch/core/sys/text"
)

const (
	pushTitle = "\x1b[22;2t"
	popTitle  = "\x1b[23;2t"
	// probeWait is all spent only on a tab that is not in front, or a window with a fixed title.
	probeWait = 500 * time.Millisecond
)

func setTitle(title string) string { return "\x1b]2;" + text.Line(title) + "\a" }

// probe finds the window whose title the host's terminal controls, by changing it for a moment.
// This is output, so the program in the terminal receives nothing.
func (s *Survey) probe(ctx context.Context, h Emulator) (Window, bool) {
	if h.Tab.TTY == "" || kindOf(h.App.Name) != emulatorApp || h.screen.AppsOnly {
		return Window{}, false
	}
	return probeTitle(ctx, h.Tab.TTY, h.screen.windows, func() ([]Window, error) { return h.screen.Backend.Windows(ctx) })
}

// probeTitle returns the one of the known windows that takes its title from a terminal.
func probeTitle(ctx context.Context, path string, known []Window, list func() ([]Window, error)) (Window, bool) {
	tty, err := os.OpenFile(path, os.O_WRONLY|syscall.O_NOCTTY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return Window{}, false
	}
	defer tty.Close()
	write := func(sequence string) bool {
		_ = tty.SetWriteDeadline(time.Now().Add(probeWait)) // Ctrl-S stops a terminal's output
		_, err := tty.WriteString(sequence)
		return err == nil
	}
	mark := "perch-" + rand.Text()[:8]
	if !write(pushTitle + setTitle(mark)) {
		return Window{}, false
	}
	var marked string
	await(ctx, probeWait, func() bool {
		windows, err := list()
		if i := slices.IndexFunc(windows, func(w Window) bool { return strings.Contains(w.Title, mark) }); i >= 0 {
			marked = windows[i].ID
		}
		return marked != "" || err != nil
	})
	// The old title is written too, for emulators that keep no stack of titles.
	var before Window
	if i := slices.IndexFunc(known, func(w Window) bool { return w.ID == marked }); i >= 0 {
		before = known[i]
	}
	write(setTitle(before.Title) + popTitle)
	return before, before.ID != ""
}
