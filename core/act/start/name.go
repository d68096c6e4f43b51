package start

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"time"

	"perch/core/agent"
	"perch/core/store/state"
	"perch/core/sys/files"
	"perch/core/sys/proc"
	"perch/core/sys/text"
)

func checkName(name string, list agent.Snapshot) error {
	if name == "" {
		return nil
	}
	if err := agent.CheckName(name); err != nil {
		return Invalid(err.Error())
	}
	for _, a := range list.Agents {
		if a.Live() && !a.Remote() && (a.Holds(name) || text.Fold(a.Name) == text.Fold(name) || string(a.ID) == name) {
			return nameTaken(name, a.ID, a.Cwd)
		}
	}
	return nil
}

func nameTaken(name string, by agent.ID, dir string) error {
	return fmt.Errorf("the name %s is taken by the agent %s in %s; choose another", name, by, dir)
}

// launchTime is longer than a launch takes, and than the list takes to show it.
const launchTime = time.Minute

// lock keeps any other perch from starting the same thing at the same time.
func (l Launcher) lock(ctx context.Context, thing string) (release func(), err error) {
	// A folder that cannot be made shows in the lock's error.
	_ = os.MkdirAll(l.State.Dir, 0o700)
	ctx, cancel := context.WithTimeout(ctx, launchTime)
	defer cancel()
	release, err = files.Hold(ctx, filepath.Join(l.State.Dir, "launch-"+string(agent.NewID(thing))+".lock"))
	if errors.Is(err, context.DeadlineExceeded) {
		return nil, fmt.Errorf("another perch is still starting %s", thing)
	}
	if err != nil {
		// A layout needs no state folder, and an agent's launch reports a bad one when it is recorded.
		slog.Warn("launching without a lock", "error", err)
		return func() {}, nil
	}
	return release, nil
}

// reserveName refuses the name of an agent that is too new for the list. Release it once the launch is recorded.
func (l Launcher) reserveName(ctx context.Context, name string, list agent.Snapshot) (release func(), err error) {
	release, err = l.lock(ctx, text.Fold(name))
	if err != nil {
		return nil, err
	}
	// A state file that cannot be read is set aside, or reported, when the launch is recorded.
	stored, _ := l.State.Load()
	for id, record := range stored.Owned {
		row, _ := list.Find(id)
		if text.Fold(record.Name) == text.Fold(name) && row.Group != agent.GroupEarlier && l.justStarted(record.Run) {
			release()
			return nil, nameTaken(name, id, record.Dir)
		}
	}
	return release, nil
}

func (l Launcher) justStarted(r state.Run) bool {
	if r.Outcome != "" || time.Since(r.Began).Abs() > launchTime {
		return false
	}
	if r.Place == agent.PlaceBackground {
		return true
	}
	_, err := proc.Find(l.Table, proc.Ref{PID: r.PID, Start: r.Start})
	return err == nil
}
