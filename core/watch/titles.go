package watch

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"perch/core/harness"
	"perch/core/mux"
	"perch/core/sys/proc"
)

const (
	// titleEvery is as slow as still shows a change within two seconds.
	titleEvery = 1500 * time.Millisecond
	// titleRetry spaces the looks at a title that could not be read.
	titleRetry = 4 * time.Second
	// titleAnyway covers a system that does not stamp a terminal's writes.
	titleAnyway = 20 * time.Second
)

// titles is the titles that observers follow. All are read on one beat, so that a server is called once for all its panes.
type titles struct {
	followed map[proc.Ref]*title
	// busy holds the servers that have a call under way. The windows count as the server "".
	busy map[string]bool
	beat time.Time
}

type title struct {
	ref proc.Ref
	// pane is nil for a process that is in none.
	pane              mux.Titled
	located, locating bool
	owed              bool
	notBefore         time.Time
	// last is the latest that was read, on the terminal tty.
	last harness.Title
	tty  string
}

func (t *title) server() string {
	if t.pane == nil {
		return ""
	}
	return t.pane.Server()
}

// mayHaveChanged spares the server its calls for an agent that has waited in silence for hours.
func (t *title) mayHaveChanged(now time.Time) bool {
	return !t.last.Readable || now.Sub(t.last.At) >= titleAnyway || !proc.SilentSince(t.tty, t.last.At)
}

func (w *Watcher) titleReaders() []*source { return append(slices.Clip(w.sources), &w.screens.source) }

// followTitles starts the reads that are due, and returns when the next are.
func (w *Watcher) followTitles(ctx context.Context, now time.Time) time.Time {
	all := &w.titles
	onBeat := !now.Before(all.beat)
	wanted := map[proc.Ref]*title{}
	for _, s := range w.titleReaders() {
		for _, ref := range s.report.Titles {
			wanted[ref] = all.followed[ref]
			if wanted[ref] == nil {
				wanted[ref] = &title{ref: ref, owed: true}
			}
		}
	}
	all.followed = wanted
	if len(wanted) == 0 {
		return time.Time{}
	}
	batches := map[string][]title{}
	for _, t := range wanted {
		t.owed = t.owed || onBeat && !now.Before(t.notBefore)
		switch {
		case !t.owed || t.locating:
		case !t.located:
			w.locateTitle(ctx, t)
		case !all.busy[t.server()]:
			t.owed = false
			batches[t.server()] = append(batches[t.server()], *t)
		}
	}
	for server, batch := range batches {
		if !slices.ContainsFunc(batch, func(t title) bool { return t.mayHaveChanged(now) }) {
			continue
		}
		all.busy[server] = true
		go func() {
			read := w.readTitles(ctx, batch)
			w.post(func() {
				delete(all.busy, server)
				for ref, answer := range read {
					w.tellTitle(ref, answer)
				}
			})
		}()
	}
	if onBeat {
		all.beat = now.Add(titleEvery)
	}
	return all.beat
}

func (w *Watcher) locateTitle(ctx context.Context, t *title) {
	t.locating = true
	go func() {
		var pane mux.Pane
		p, err := proc.Find(w.Table, t.ref)
		if err == nil {
			pane, err = w.Muxes.Locate(ctx, mux.SubjectFor(w.Table, p))
		}
		titled, ok := pane.(mux.Titled)
		if err == nil && !ok {
			err = fmt.Errorf("%s does not tell a pane's title", pane.Place().Kind)
		}
		w.post(func() {
			t.pane = titled
			t.tty = p.TTY
			t.locating = false
			t.located = err == nil || errors.Is(err, mux.ErrOutside)
			if !t.located {
				w.tellTitle(t.ref, titleOf("", time.Now(), err))
			}
		})
	}()
}

func (w *Watcher) tellTitle(ref proc.Ref, answer harness.Title) {
	if t := w.titles.followed[ref]; t != nil {
		t.last = answer
		if !answer.Readable {
			t.located = false
			t.owed = false
			t.notBefore = time.Now().Add(titleRetry)
		}
	}
	for _, s := range w.titleReaders() {
		if slices.Contains(s.report.Titles, ref) {
			s.news.Titles = with(s.news.Titles, ref, answer)
			s.due = true
		}
	}
}

func titleOf(text string, at time.Time, err error) harness.Title {
	if err != nil {
		return harness.Title{Why: err.Error(), At: at}
	}
	return harness.Title{Readable: true, Text: text, At: at}
}

// readTitles runs off the loop, for panes of one server or for windows.
func (w *Watcher) readTitles(ctx context.Context, batch []title) map[proc.Ref]harness.Title {
	now := time.Now()
	read := make(map[proc.Ref]harness.Title, len(batch))
	var panes map[string]string
	failure := errors.New("it is in no multiplexer")
	if first := batch[0].pane; first != nil {
		panes, failure = first.Titles(ctx)
	}
	var windowed []proc.Process
	for _, t := range batch {
		p, err := proc.Find(w.Table, t.ref)
		switch {
		case err != nil:
		case p.Suspended || !p.InForeground():
			err = errors.New("another program has its terminal")
		case t.pane == nil && w.WindowTitles != nil:
			windowed = append(windowed, p)
		default:
			err = failure
		}
		var text string
		if err == nil && t.pane != nil {
			var listed bool
			text, listed = panes[t.pane.TitleKey()]
			if !listed {
				err = mux.Closed(t.pane.Place())
			}
		}
		read[t.ref] = titleOf(text, now, err)
	}
	if len(windowed) > 0 {
		for ref, window := range w.WindowTitles(ctx, windowed) {
			read[ref] = titleOf(window.Text, now, window.Err)
		}
	}
	return read
}
