package start

import (
	"slices"
	"strings"
	"testing"
	"time"

	"perch/core/agent"
	"perch/core/harness"
	"perch/core/store/history"
	"perch/core/store/state"
	"perch/core/sys/proc"
	"perch/core/sys/proc/proctest"
)

func TestAFlagThatSkipsPermissionsIsKnownHoweverItIsSpelt(t *testing.T) {
	flags := harness.Flags{Unguarded: "--yolo -a=never"}
	for args, want := range map[string]int{"--yolo": 1, "-a never": 1, "-a=never": 1, "-anever": 1, "-a never --yolo": 2, "-a on-request": 0, "-m never -a": 0} {
		if got := unguarded(strings.Fields(args), flags); len(got) != want {
			t.Errorf("%s: got %q", args, got)
		}
	}
}

func TestOnlyWhatWentDownWithItsTerminalsHolderIsOfferedBack(t *testing.T) {
	table := &proctest.Table{}
	alive := table.Add(proctest.Entry{Process: proc.Process{Ref: proc.Ref{PID: 10}}}).Ref
	gone := proc.Ref{PID: 11, Start: 11}
	var entries []history.Entry
	log := func(id agent.ID, session string, kind history.Kind, holder proc.Ref, age time.Duration) {
		record, _ := state.Owned{Home: "/home", Run: state.Run{Place: "tmux", PID: 99, Holder: holder}}.Encode()
		entries = append(entries, history.Entry{
			At: time.Now().Add(-age), Kind: kind, Subject: history.Subject{Agent: id, SessionID: session}, Private: history.Private{Resume: record},
		})
	}
	log("a", "long ago", history.Gone, gone, 2*state.KeepRestartFor)
	log("b", "at rest for weeks", history.Finished, gone, 2*state.KeepRestartFor)
	log("c", "cleared", history.Finished, gone, 0)
	log("c", "unseen", history.Gone, gone, 0)
	log("d", "quit", history.Stopped, gone, 0)
	log("e", "quit unseen", history.Gone, alive, 0)
	log("f", "by hand", history.Gone, gone, 0)
	l := Launcher{Table: table, State: state.Store{Dir: t.TempDir()}, History: func() ([]history.Entry, error) { return entries, nil }}
	past, err := l.Past(agent.Snapshot{Agents: []agent.Agent{{ID: "g", PID: 12, SessionID: "by hand"}}})
	var offered []string
	ids := map[agent.ID]bool{}
	for _, p := range past {
		ids[p.Row.ID] = true
		if p.Restarted {
			offered = append(offered, p.Row.SessionID)
		}
	}
	slices.Sort(offered)
	if err != nil || len(ids) != 6 || !slices.Equal(offered, []string{"at rest for weeks", "unseen"}) {
		t.Errorf("of %d, offered %q, %v", len(ids), offered, err)
	}
}
