package launchers

import (
	"cmp"
	"context"
	"errors"
	"path/filepath"
	"slices"

	"perch/core/agent"
	"perch/core/desktop"
	"perch/core/sys/proc"
)

var errNoTerminal = errors.New("found no terminal emulator; install one, or name yours in the settings or in $TERMINAL")

// hostsInUse returns what shows the caller, the person's agents and their multiplexer clients now, newest first.
// It asks no multiplexer, so one that hangs cannot hold up this door.
func (v *visit) hostsInUse(ctx context.Context, all []agent.Agent) []desktop.Emulator {
	hosts := []desktop.Emulator{v.ownRoute(ctx).host}
	processes, _ := v.Procs.List()
	slices.SortFunc(processes, func(a, b proc.Process) int { return cmp.Compare(b.Start, a.Start) })
	for _, p := range processes {
		_, viewer := v.Jobs[p.Name]
		if p.TTY != "" && (viewer || v.mayBeClient(p) || slices.ContainsFunc(all, func(a agent.Agent) bool { return a.PID == p.PID })) {
			host, _ := v.survey.Trace(ctx, p)
			hosts = append(hosts, host)
		}
	}
	return slices.DeleteFunc(hosts, func(h desktop.Emulator) bool { return h.Tab.PID == 0 || h.Reach == desktop.Remote })
}

// chooseTerminal takes the one in the settings, or else the first that is installed of: one in use, $TERMINAL, the system's choice, the desktop's own, any.
func (o *Jumper) chooseTerminal(session desktop.Session, inUse []desktop.Emulator) (terminal, error) {
	if t, set, err := o.setTerminal(); set {
		return t, err
	}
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
		if (!t.waylandOnly || session.Wayland()) && o.has(t) {
			return t, nil
		}
	}
	return terminal{}, errNoTerminal
}

func (o *Jumper) installed(program string) bool {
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
