package start

import (
	"maps"
	"strings"
	"testing"
	"time"

	"perch/core/agent"
	"perch/core/harness"
	"perch/core/mux"
	"perch/core/store/state"
	"perch/core/sys/proc"
	"perch/core/sys/proc/proctest"
)

type someOpener struct{ mux.Opener }

func (someOpener) PaneVariables() []string { return []string{"TMUX"} }

func TestWhatACleanLaunchLeavesOutReachesNeitherItsServerNorAResume(t *testing.T) {
	l := Launcher{
		Openers: []mux.Opener{someOpener{}}, MuxVariables: mux.Variables{Locators: []string{"TMUX_TMPDIR"}},
		Environ: []string{"HOME=/h", "TMUX=/s,1,0", "TMUX_TMPDIR=/t", "KEY=k", "SECRET=s"},
	}
	if got := l.serverEnv(someOpener{}, true); !maps.Equal(got, map[string]string{"HOME": "/h", "TMUX": "/s,1,0", "TMUX_TMPDIR": "/t"}) {
		t.Errorf("the server gets %q", got)
	}
	if got := l.serverEnv(someOpener{}, false); !maps.Equal(got, Variables(l.Environ)) {
		t.Errorf("the server of an ordinary launch gets %q", got)
	}

	record := state.Owned{Dir: "/d"}
	l.keepEnv(&record, []string{"KEY", "SECRET=another"}, harness.Resumption{})
	entries, _ := l.resumeEntries(record, nil)
	got, err := l.programEnv("/d", true, entries, nil)
	if !maps.Equal(got, map[string]string{"HOME": "/h", "PWD": "/d", "KEY": "k"}) {
		t.Errorf("a resume gets %q, %v", got, err)
	}
}

func TestAPromptIsDecodedByItsMarkAndABadByteIsWarnedOf(t *testing.T) {
	var warnings []string
	l := Launcher{Warn: func(message string) { warnings = append(warnings, message) }}
	for saved, want := range map[string]string{"\uFEFFé\r\n": "é", "\xff\xfe\xe9\x00": "é", "a\ncaf\xe9": "a\ncaf\uFFFD"} {
		if got, err := l.cleanPrompt(saved); got != want {
			t.Errorf("%q gives %q, %v", saved, got, err)
		}
	}
	if len(warnings) != 1 || !strings.Contains(warnings[0], "Line 2") {
		t.Errorf("the warnings are %q", warnings)
	}
}

func TestANameIsTakenBeforeTheListShowsIt(t *testing.T) {
	table := &proctest.Table{}
	p := table.Add(proctest.Entry{Process: proc.Process{Ref: proc.Ref{PID: 7}}})
	now := time.Now()
	earlier := agent.Snapshot{Agents: []agent.Agent{{ID: "a", Group: agent.GroupEarlier}}}
	for name, c := range map[string]struct {
		run   state.Run
		list  agent.Snapshot
		taken bool
	}{
		"a new pane":          {run: state.Run{PID: p.PID, Start: p.Start, Began: now}, taken: true},
		"a new job":           {run: state.Run{Place: agent.PlaceBackground, Began: now}, taken: true},
		"a pane that is gone": {run: state.Run{PID: 8, Start: 8, Began: now}},
		"a job that is over":  {run: state.Run{Place: agent.PlaceBackground, Began: now}, list: earlier},
		"an old job":          {run: state.Run{Place: agent.PlaceBackground, Began: now.Add(-time.Hour)}},
	} {
		l := Launcher{Table: table, State: state.Store{Dir: t.TempDir()}}
		if err := l.State.Update(func(s *state.State) { s.Own("a", state.Owned{Name: "Caf\u00e9", Run: c.run}) }); err != nil {
			t.Fatal(err)
		}
		release, err := l.reserveName(t.Context(), "cafe\u0301", c.list)
		if err == nil {
			release()
		}
		if (err != nil) != c.taken {
			t.Errorf("%s: %v", name, err)
		}
	}
}

func TestAMarkerMayBeAPattern(t *testing.T) {
	l := Launcher{MuxVariables: mux.Variables{Markers: []string{"HERDR_*"}}, Environ: []string{"HERDR_NEW=1", "HERDRY=2"}}
	if got, err := l.programEnv("/d", false, nil, nil); !maps.Equal(got, map[string]string{"HERDRY": "2", "PWD": "/d"}) {
		t.Errorf("got %q, %v", got, err)
	}
}
