package launchers

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"

	"perch/core/agent"
	"perch/core/desktop"
	"perch/core/mux"
	"perch/core/store/state"
	"perch/core/sys/run"
)

const (
	// attachWait is how long a door waits to see a new terminal attach.
	attachWait = 5 * time.Second
	attachPoll = 50 * time.Millisecond
	// startingFor is how long a terminal that has not attached keeps a second from opening.
	startingFor = 15 * time.Second
)

// inherited names what describes the caller's own terminal or agent, and would mislead programs in a new one.
func (o *Jumper) inherited() []string {
	emulators := []string{"WINDOWID", "KITTY_WINDOW_ID", "KITTY_LISTEN_ON", "WEZTERM_PANE", "GNOME_TERMINAL_SCREEN", "TERM_PROGRAM"}
	return slices.Concat(o.Muxes.Variables().Markers, emulators, o.NestingVariables)
}

// openTerminal opens a terminal on a door, unless one is starting for it, and sees the person into it.
func (v *visit) openTerminal(ctx context.Context, d door, all []agent.Agent) (to state.Position, note string, err error) {
	claim := d.startingClaim()
	release := func() { _ = os.Remove(filepath.Join(v.Dir, claim)) } // it runs out by itself too
	if v.claim(claim) {
		// The terminal of an earlier click may have attached, and given up its claim, since the routes were sought.
		if _, _, attached := v.attached(ctx, d); !attached {
			if err := v.launch(ctx, d, all); err != nil {
				release()
				return to, "", fmt.Errorf("cannot open a terminal: %w; `perch attach %s` shows it in one of yours", err, d.agent.ID)
			}
		}
	}
	for deadline := time.Now().Add(attachWait); time.Now().Before(deadline); {
		if fresh, r, ok := v.attached(ctx, d); ok {
			release()
			// A new window comes to the front by itself, so it is no news that perch cannot raise it.
			arrived, err := fresh.travel(ctx, r)
			return arrived.at, "", err
		}
		select {
		case <-ctx.Done():
			return to, "", ctx.Err()
		case <-time.After(attachPoll):
		}
	}
	return to, fmt.Sprintf("Started a terminal, but it has not attached yet. If none appears, `perch attach %s` says why.", d.agent.ID), nil
}

func (d door) startingClaim() string {
	if d.pane != nil {
		return "starting-" + string(agent.NewID(d.pane.Server()))
	}
	return "starting-" + string(d.agent.ID)
}

// followAttach leaves a `perch open` behind for a pane that can be focused only once the caller has become
// its client. The claim makes that one wait for this terminal; a door that holds the claim does the same itself.
func (v *visit) followAttach(ctx context.Context, d door) {
	if _, late := d.pane.(mux.LateFocuser); !late {
		return
	}
	if clients, _ := d.pane.Clients(ctx); len(clients) == 0 && v.claim(d.startingClaim()) {
		_ = v.Runner.Start(run.Command{Argv: []string{v.Self, "open", string(d.agent.ID)}}) // the session shows in any case
	}
}

// claim reports whether it falls to this call to start the terminal. With no folder to agree in, it does.
func (o *Jumper) claim(name string) bool {
	path := filepath.Join(o.Dir, name)
	if info, err := os.Stat(path); err == nil && time.Since(info.ModTime()).Abs() > startingFor {
		_ = os.Remove(path)
	}
	return !errors.Is(o.create(name), fs.ErrExist)
}

// attached looks afresh for a terminal on this machine that leads to the door.
func (v *visit) attached(ctx context.Context, d door) (*visit, route, bool) {
	fresh := v.visit()
	fresh.own = v.own
	routes, _ := fresh.routesTo(ctx, d)
	r, ok := fresh.best(ctx, slices.DeleteFunc(routes, func(r route) bool {
		return r.host.Reach == desktop.Remote || slices.Contains(v.passedOver, r.host.Tab.Ref)
	}))
	return fresh, r, ok
}

func (v *visit) launch(ctx context.Context, d door, all []agent.Agent) error {
	if own := v.ownRoute(ctx).host; own.Tab.PID != 0 && own.Reach == desktop.Remote && !v.Desktop.Own.Graphical() {
		return errors.New("you are on another machine")
	}
	inUse := v.hostsInUse(ctx, all)
	var pids []int
	for _, host := range inUse {
		pids = append(pids, host.Tab.PID)
	}
	session, err := v.Desktop.Session(append(pids, pidsOf(d.agent, all)...)...)
	if err != nil {
		return err
	}
	t, err := v.chooseTerminal(session, inUse)
	if err != nil {
		return err
	}
	return t.start(ctx, v.Jumper, run.Command{
		Argv:  []string{v.Self, "attach", string(d.agent.ID)},
		Env:   session.Environ(),
		Unset: v.inherited(),
	})
}
