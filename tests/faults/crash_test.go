//go:build linux

package faults_test

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"perch/core/agent"
	"perch/core/store/state"
	"perch/core/sys/socket"
	"perch/tests/rig"
)

func wantWholeState(w *rig.World) state.State {
	w.T.Helper()
	stored, err := state.Store{Dir: stateDir}.Load()
	w.Check(err)
	if aside, _ := filepath.Glob(stateFile + ".damaged-*"); len(aside) > 0 {
		w.T.Fatalf("the state file was torn: %q", aside)
	}
	return stored
}

func TestAKillAtAnyMomentLeavesARightListAndRepeatsNoAlert(t *testing.T) {
	rig.Run(t, func(w *rig.World) {
		alerts := recordAlerts(w)
		random := rand.New(rand.NewPCG(1, 2))
		sessions := []*rig.StandIn{w.StandIn("api"), w.StandIn("web"), w.StandIn("docs")}
		last := map[int]string{}
		changes := 0
		change := func(s *rig.StandIn) {
			changes++
			last[s.PID] = fmt.Sprintf("make step-%03d", changes)
			s.Ask(last[s.PID])
		}
		began := time.Now()
		daemon(w).Stop(syscall.SIGKILL)
		startUp := time.Since(began)

		for round := range 30 {
			var perch *rig.Process
			if round%2 == 0 {
				perch = w.Start(rig.PerchCommand("daemon"))
			} else {
				perch = daemon(w)
			}
			for range 3 {
				change(sessions[random.IntN(len(sessions))])
				// This pause chooses the moment of the kill, and waits for nothing.
				time.Sleep(time.Duration(random.Float64() * float64(min(startUp, 300*time.Millisecond)) / 3))
			}
			if !perch.Running() {
				t.Fatalf("round %d: perch ended by itself: %v", round, perch.Wait())
			}
			perch.Stop(syscall.SIGKILL)
			wantWholeState(w)
		}

		daemon(w)
		list := w.Watch()
		for _, s := range sessions {
			list.Await(rig.PID(s.PID), rig.State(agent.Waiting), rig.Detail(last[s.PID]))
		}
		if now := list.Now(); len(now.Agents) != len(sessions) || len(now.Problems) > 0 {
			t.Errorf("the list is %+v", now)
		}
		ask(list, sessions[0], "the last")
		w.Eventually("the last alert", func() bool { return slices.Contains(alerts.details(), "the last") })
		// Waits that began while no perch ran are not told of, but none is told of twice.
		alerts.are(slices.Compact(slices.Sorted(slices.Values(alerts.details())))...)
	})
}

// awaitEventFor passes over other files' events, such as those of the log in the same folder.
func awaitEventFor(inotify int, name string) {
	for buffer := make([]byte, 4096); !bytes.Contains(buffer, []byte(name)); {
		ready, err := unix.Poll([]unix.PollFd{{Fd: int32(inotify), Events: unix.POLLIN}}, 10_000)
		if ready == 0 && err == nil {
			return
		}
		_, _ = unix.Read(inotify, buffer)
	}
}

func TestAKillDuringAWriteLeavesTheStateFileWhole(t *testing.T) {
	rig.Run(t, func(w *rig.World) {
		api := w.StandIn("api")
		api.Ask("make")
		w.Must("perch", "mute", "api")
		events, err := unix.InotifyInit1(unix.IN_CLOEXEC | unix.IN_NONBLOCK)
		w.Check(err)
		_, err = unix.InotifyAddWatch(events, stateDir, unix.IN_MODIFY)
		w.Check(err)

		// A start sweeps the marks of agents that have left. A large file makes that write last.
		ballast := strings.Repeat("x", 4<<20)
		w.Eventually("a kill to land within a write", func() bool {
			w.Check(state.Store{Dir: stateDir}.Update(func(m *state.State) {
				m.See(time.Now(), "departed")
				m.Homes["ballast"] = []string{ballast}
			}))
			for n := 1; n > 0; n, _ = unix.Read(events, make([]byte, 4096)) {
				continue
			}
			perch := w.Start(rig.PerchCommand("daemon"))
			awaitEventFor(events, "state.json.tmp")
			perch.Stop(syscall.SIGKILL)
			if stored := wantWholeState(w); len(stored.Muted) != 1 {
				t.Fatalf("the mute is lost: %v", stored.Muted)
			}
			unfinished, _ := filepath.Glob(stateFile + ".tmp")
			return len(unfinished) > 0
		})

		daemon(w)
		w.Watch().Await(rig.PID(api.PID), rig.State(agent.Waiting), muted)
		w.Eventually("the write to be made again, and the unfinished file to go", func() bool {
			left, _ := filepath.Glob(stateFile + ".*")
			return len(left) == 0 && len(wantWholeState(w).Seen) == 0
		})
	})
}

func TestAStartOutwaitsALockThatADyingProcessHolds(t *testing.T) {
	rig.Run(t, func(w *rig.World) {
		// Between its fork and its exec, a killed perch's child still has the lock and the socket, and answers nobody.
		dying, err := socket.Listen(socket.AddressFor(rig.Home, "/run/user/1000"))
		w.Check(err)
		go func() {
			if conn, err := dying.Accept(); err == nil {
				dying.Close()
				_ = conn.Close()
			}
		}()
		daemon(w)
	})
}

func TestOfStartsAtOnceOneWins(t *testing.T) {
	rig.Run(t, func(w *rig.World) {
		alerts := recordAlerts(w)
		api := w.StandIn("api")
		var asked []string
		for round := range 12 {
			// A login item, cron and ssh can each have a runtime folder of their own, or none.
			var rivals []*rig.Process
			for _, folder := range []string{"/run/user/1000", "/run/user/1000", "", rig.Home} {
				rival := w.Start(rig.Command("sh", "-c", `kill -STOP $$; XDG_RUNTIME_DIR=$0 exec perch daemon`, folder))
				w.AwaitSuspended(rival.PID)
				rivals = append(rivals, rival)
			}
			for i := range rivals {
				w.Signal(rivals[(i+round)%len(rivals)].PID, syscall.SIGCONT)
			}
			var winners []*rig.Process
			for _, p := range rivals {
				w.Eventually("a start to win or lose", func() bool { return !p.Running() || strings.Contains(p.Stdout(), "watching") })
				if p.Running() {
					winners = append(winners, p)
				} else if result := p.Wait(); result.Code != 0 || !strings.Contains(result.Stdout, "already running") {
					t.Errorf("a second start: %v", result)
				}
			}
			if len(winners) != 1 {
				t.Fatalf("round %d: %d are running", round, len(winners))
			}
			asked = append(asked, fmt.Sprint("make step-", round))
			api.Ask(asked[round])
			alerts.are(asked...)
			winners[0].Stop([]syscall.Signal{syscall.SIGKILL, syscall.SIGTERM}[round%2])
		}
	})
}

func TestACrashOrAQuitCostsNothing(t *testing.T) {
	rig.Run(t, func(w *rig.World) {
		perch := w.Daemon()
		list := w.Watch()
		api := w.Claude("api")
		api.Say("do:bash")
		before := list.Await(rig.PID(api.PID), rig.State(agent.Waiting))
		same := rig.ID(before.ID)

		perch.Stop(syscall.SIGKILL)
		if rows := rig.Rows(w.Ls(), same); len(rows) != 1 {
			t.Errorf("with a dead socket, ls gives %+v", rows)
		}
		perch = w.Daemon()
		if after := w.Watch().Await(same, rig.State(agent.Waiting)); after.WaitID != before.WaitID || !after.Since.Equal(before.Since) {
			t.Errorf("the wait was\n%+v and is now\n%+v", before, after)
		}

		w.Must("perch", "quit")
		perch.Wait()
		// The agent goes on, and so does a watch that began under the first daemon.
		api.Answer("1")
		list.Await(same, rig.State(agent.Done))
	})
}
