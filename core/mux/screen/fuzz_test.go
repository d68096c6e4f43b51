package screen

import (
	"strings"
	"testing"

	"perch/core/mux"
	"perch/core/sys/proc"
	"perch/core/sys/proc/proctest"
	"perch/core/sys/run/runtest"
)

// A window is taken only from variables that name the very server that holds the terminal.
func FuzzLocate(f *testing.F) {
	f.Add("10.work", "2", "There is a screen on:\n\t10.work\t(Multi, attached)\n")
	f.Add("101.other", "", "\t10.work\t(Detached)\n")
	f.Add("10.a.b", "0", "No Sockets found.")
	f.Fuzz(func(t *testing.T, sty, number, listed string) {
		table := &proctest.Table{}
		runner := runtest.New(t)
		table.Add(proctest.Entry{Process: proc.Process{Ref: proc.Ref{PID: 10}, Name: "screen"}})
		inside := table.Add(proctest.Entry{
			Process: proc.Process{Ref: proc.Ref{PID: 11}, Parent: 10, Session: 11, TTY: "/dev/pts/none"}, Env: map[string]string{"STY": sty, "WINDOW": number},
		})
		pane, err := New(table, runner).Locate(t.Context(), mux.Subject{Process: inside})
		if (err == nil) != (strings.HasPrefix(sty, "10.") && number != "") {
			t.Fatalf("%v, %v", pane, err)
		}
		if err != nil {
			return
		}
		runner.Expect("screen", "-ls", "10.").Prints(listed)
		if clients, err := pane.Clients(t.Context()); err != nil || len(clients) > 1 || len(clients) == 1 && clients[0].OnPane {
			t.Errorf("%+v, %v", clients, err)
		}
	})
}
