package watch

import (
	"context"
	"maps"
	"sync/atomic"
	"testing"
	"time"

	"perch/core/desktop"
	"perch/core/harness"
	"perch/core/mux"
	"perch/core/sys/proc"
	"perch/core/sys/proc/proctest"
)

type titledPane struct {
	somePane
	key   string
	calls *atomic.Int32
}

func (titledPane) Server() string     { return "server" }
func (p titledPane) TitleKey() string { return p.key }
func (p titledPane) Titles(context.Context) (map[string]string, error) {
	call := string('a' + p.calls.Add(1))
	return map[string]string{"%1": call, "%2": call}, nil
}

// listener follows titles, and passes on all that it has heard.
type listener struct {
	puppet
	refs  []proc.Ref
	known map[proc.Ref]harness.Title
	heard chan map[proc.Ref]harness.Title
}

func (l *listener) Observe(news harness.News) harness.Report {
	maps.Copy(l.known, news.Titles)
	select {
	case <-l.heard:
	default:
	}
	l.heard <- maps.Clone(l.known)
	return harness.Report{Titles: l.refs}
}

func TestTitlesComeFromOneCallAServerOrTheWindowOrSayWhyNot(t *testing.T) {
	var calls atomic.Int32
	panes := map[int]mux.Pane{1: titledPane{key: "%1", calls: &calls}, 2: titledPane{key: "%2", calls: &calls}, 3: somePane{}}
	l := startLoop(t, Config{
		Muxes: mux.Set{locator(func(_ context.Context, pid int) (mux.Pane, error) {
			if pane := panes[pid]; pane != nil {
				return pane, nil
			}
			return nil, mux.ErrOutside
		})},
		WindowTitles: func(_ context.Context, asked []proc.Process) map[proc.Ref]desktop.Title {
			return map[proc.Ref]desktop.Title{asked[0].Ref: {Text: "window"}}
		},
	})
	o := &listener{known: map[proc.Ref]harness.Title{}, heard: make(chan map[proc.Ref]harness.Title, 1)}
	for pid := 1; pid <= 5; pid++ {
		p := onTTY(pid, 0, "a")
		p.Suspended = pid == 5
		o.refs = append(o.refs, l.table.Add(proctest.Entry{Process: p}).Ref)
	}
	l.post(func() { l.sources[0].observer, l.sources[0].due = o, true })
	for {
		var got map[proc.Ref]harness.Title
		select {
		case got = <-o.heard:
		case <-time.After(20 * time.Second):
			t.Fatal("the titles stopped coming")
		}
		// The first two calls may each serve one pane.
		if len(got) < len(o.refs) || got[o.refs[0]].Text < "d" {
			continue
		}
		if first, second := got[o.refs[0]], got[o.refs[1]]; !first.Readable || first != second {
			t.Errorf("two panes of one server got %+v and %+v", first, second)
		}
		if untitled := got[o.refs[2]]; untitled.Readable || untitled.Why != "tmux does not tell a pane's title" {
			t.Errorf("got %+v", untitled)
		}
		if window, suspended := got[o.refs[3]], got[o.refs[4]]; window.Text != "window" || suspended.Readable {
			t.Errorf("got %+v and %+v", window, suspended)
		}
		return
	}
}
