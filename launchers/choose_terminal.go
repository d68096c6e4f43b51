package launchers

import (
	"context"
	"errors"
	"path/filepath"
	"slices"
	"time"

	"perch/core/agent"
	"perch/core/desktop"
	"perch/core/mux"
	"perch/core/proc"
)

// habitsBudget is all the time that other agents' multiplexers get: a hung one must not hold up this door.
const habitsBudget = 300 * time.Millisecond

var errNoTerminal = errors.New("found no terminal emulator; install one, or name yours in $TERMINAL")

// hostsInUse returns what shows the person's agents, and the caller, now.
func (v *visit) hostsInUse(ctx context.Context, all []agent.Agent) []desktop.Host {
	hosts := []desktop.Host{v.ownRoute(ctx).host}
	ctx, cancel := context.WithTimeout(ctx, habitsBudget)
	defer cancel()
	asked := map[proc.Ref]bool{}
	for _, a := range all {
		if s, err := mux.SubjectOf(v.Procs, a); err == nil && a.Local.Job == nil {
			holder, _ := proc.Holder(v.Procs, s.Process)
			if s.Process.TTY == "" || asked[holder.Ref] {
				continue
			}
			asked[holder.Ref] = true
		}
		if d, err := v.doorOf(ctx, a); err == nil {
			routes, _ := v.routesTo(ctx, d)
			for _, r := range routes {
				hosts = append(hosts, r.host)
			}
		}
	}
	return slices.DeleteFunc(hosts, func(h desktop.Host) bool { return h.Tab.PID == 0 || h.Reach == desktop.Remote })
}

// chooseTerminal takes the first that is installed of: one in use, $TERMINAL, the system's choice, the desktop's own, any.
func (o *Opener) chooseTerminal(session desktop.Session, inUse []desktop.Host) (terminal, error) {
	var candidates []terminal
	for _, host := range inUse {
		if t, ok := terminalNamed(host.App.Name); ok {
			candidates = append(candidates, t.besides(o.Procs, host.App), t)
		}
	}
	if t, ok := terminalFrom(o.Terminal, o.installed); ok {
		candidates = append(candidates, t)
	}
	if t, ok := terminalNamed(systemChoice); ok {
		candidates = append(candidates, t)
	}
	for _, t := range terminals() {
		if slices.ContainsFunc(t.desktops, session.Is) {
			candidates = append(candidates, t)
		}
	}
	for _, t := range append(candidates, terminals()...) {
		if (!t.waylandOnly || session.Wayland()) && o.installed(t.program()) {
			return t, nil
		}
	}
	return terminal{}, errNoTerminal
}

func (o *Opener) installed(program string) bool {
	_, err := o.Runner.Look(program)
	return err == nil
}

// besides returns the terminal with its program in the folder of a running one, which need not be on PATH.
func (t terminal) besides(table proc.Table, running proc.Process) terminal {
	if exe, err := table.Exe(running.PID); err == nil && filepath.IsAbs(exe) {
		t.command = append([]string{filepath.Join(filepath.Dir(exe), t.program())}, t.command[1:]...)
	}
	return t
}
