//go:build unix

package tmux

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"perch/core/mux"
	"perch/core/sys/proc"
	"perch/core/sys/proc/proctest"
	"perch/core/sys/run"
	"perch/core/sys/run/runtest"
)

const serverPID = 100

func addServer(table *proctest.Table, args string, env map[string]string) proc.Process {
	return table.Add(proctest.Entry{
		Process: proc.Process{Ref: proc.Ref{PID: serverPID}, Name: "tmux: server"}, Args: strings.Fields(args), Env: env, Cwd: "/start",
	})
}

func addShell(table *proctest.Table, pid int, variable string) mux.Subject {
	return mux.Subject{Process: table.Add(proctest.Entry{
		Process: proc.Process{Ref: proc.Ref{PID: pid}, Parent: serverPID, Session: pid, TTY: "/dev/pts/900"},
		Env:     map[string]string{"TMUX": variable},
	})}
}

func TestFindSocket(t *testing.T) {
	folder := fmt.Sprint("/tmux-", os.Getuid())
	for _, c := range []struct {
		args, serverVariable, serverValue, inPane, want string
	}{
		{args: "tmux", inPane: "/a,b/1,2,100,0", want: "/a,b/1,2"},
		{args: "tmux", inPane: "near,100,0", want: "/start/near"},
		{args: "tmux -L mine", inPane: "/of/another/server,7,0", want: "/tmp" + folder + "/mine"},
		{args: "tmux -f -Sconf -2uS near new -S", want: "/start/near"},
		{args: "tmux new -s -Lname", want: "/tmp" + folder + "/default"},
		{args: "tmux -Lx", serverVariable: "TMUX_TMPDIR", serverValue: "/else", want: "/else" + folder + "/x"},
		{args: "tmux", serverVariable: "TMUX", serverValue: "/inherited,7,0", want: "/inherited"},
	} {
		table := &proctest.Table{}
		server := addServer(table, c.args, map[string]string{c.serverVariable: c.serverValue})
		if got := findSocket(table, server, addShell(table, 200, c.inPane).Process); got != c.want {
			t.Errorf("%+v: got %s", c, got)
		}
	}
}

func TestNothingRunsForAProcessOutsideTmux(t *testing.T) {
	table := &proctest.Table{}
	table.Add(proctest.Entry{Process: proc.Process{Ref: proc.Ref{PID: serverPID}, Name: "xterm"}})
	if _, err := New(table, runtest.New(t)).Locate(t.Context(), addShell(table, 200, "/inherited,7,0")); !errors.Is(err, mux.ErrOutside) {
		t.Errorf("got %v", err)
	}
}

// slowServer takes a second to list the panes that it had when it was asked.
type slowServer struct {
	run.Runner
	panes, calls atomic.Int32
}

func (s *slowServer) Output(context.Context, run.Command) ([]byte, error) {
	s.calls.Add(1)
	var out []byte
	for i := range s.panes.Load() {
		out = fmt.Appendf(out, "pane %d $0 @0 %%%d %d 0 0 my work\n", serverPID, i, 200+i)
	}
	time.Sleep(time.Second)
	return out, nil
}

func TestCallersShareOneListing(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		table := &proctest.Table{}
		server := &slowServer{}
		addServer(table, "tmux", nil)
		m := New(table, server)
		var callers sync.WaitGroup
		locate := func(i int) {
			callers.Go(func() {
				pane, err := m.Locate(t.Context(), addShell(table, 200+i, ""))
				if err != nil || pane.Place().Target != fmt.Sprint("my work:%", i) {
					t.Errorf("pane %d: %v, %v", i, pane, err)
				}
			})
		}
		server.panes.Store(10)

		// The caller who starts the listing gives up, which must not end it for the others.
		impatient, giveUp := context.WithCancel(t.Context())
		giveUp()
		if _, err := m.Locate(impatient, addShell(table, 200, "")); !errors.Is(err, context.Canceled) {
			t.Errorf("got %v", err)
		}
		for i := range 10 {
			locate(i)
		}
		synctest.Wait()
		if n := server.calls.Load(); n != 1 {
			t.Errorf("ten callers ran tmux %d times", n)
		}

		server.panes.Add(1)
		locate(10) // joins a listing that began before its pane did
		callers.Wait()
	})
}
