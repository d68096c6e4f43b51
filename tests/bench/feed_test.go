//go:build bench && linux

package bench

import (
	"bufio"
	"encoding/json"
	"os/exec"
	"sync"
	"time"

	"perch/core/agent"
	"perch/tests/rig"
)

// feed follows a program that prints the list at each change, and notes when each process took its present state.
type feed struct {
	w   *rig.World
	cmd *exec.Cmd

	mu   sync.Mutex
	rows map[int]sighting
}

type sighting struct {
	state string
	at    time.Time
}

func followPerch(w *rig.World) *feed {
	return follow(w, exec.Command(perch, "watch", "--json"), func(line []byte) map[int]string {
		var list agent.Snapshot
		states := map[int]string{}
		if json.Unmarshal(line, &list) == nil {
			for _, a := range list.Agents {
				if a.PID != 0 {
					states[a.PID] = string(a.State)
				}
			}
		}
		return states
	})
}

func followPoller(w *rig.World) *feed {
	return follow(w, exec.Command(poller), func(line []byte) map[int]string {
		var list []rig.Listed
		states := map[int]string{}
		if json.Unmarshal(line, &list) == nil {
			for _, a := range list {
				states[a.PID] = a.Status
			}
		}
		return states
	})
}

func follow(w *rig.World, cmd *exec.Cmd, statesOf func(line []byte) map[int]string) *feed {
	f := &feed{w: w, cmd: cmd}
	output, err := cmd.StdoutPipe()
	w.Check(err)
	w.Check(cmd.Start())
	go func() {
		lines := bufio.NewScanner(output)
		for lines.Buffer(nil, 64<<20); lines.Scan(); {
			now := time.Now()
			f.take(statesOf(lines.Bytes()), now)
		}
	}()
	return f
}

func (f *feed) take(states map[int]string, now time.Time) {
	f.mu.Lock()
	defer f.mu.Unlock()
	rows := make(map[int]sighting, len(states))
	for pid, state := range states {
		rows[pid] = f.rows[pid]
		if rows[pid].state != state {
			rows[pid] = sighting{state, now}
		}
	}
	f.rows = rows
}

func (f *feed) of(pid int) sighting {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.rows[pid]
}

// await returns when the line that gave the process this state was read.
func (f *feed) await(pid int, state string) time.Time {
	f.w.T.Helper()
	for end := time.Now().Add(rig.Patience); f.of(pid).state != state; time.Sleep(2 * time.Millisecond) {
		if time.Now().After(end) {
			f.w.T.Fatalf("%s gives process %d as %q, not %q", f.cmd, pid, f.of(pid).state, state)
		}
	}
	return f.of(pid).at
}

func (f *feed) awaitCount(rows int) {
	f.w.T.Helper()
	f.w.Eventually("every row from "+f.cmd.String(), func() bool {
		f.mu.Lock()
		defer f.mu.Unlock()
		return len(f.rows) == rows
	})
}

func (f *feed) meter() meter { return meter{f.w, f.cmd.Process.Pid} }

func (f *feed) stop() {
	f.w.Check(f.cmd.Process.Kill())
	_ = f.cmd.Wait()
}
