package launchers

import (
	"context"
	"errors"
	"slices"

	"perch/core/desktop"
	"perch/core/mux"
	"perch/core/sys/proc"
)

// maxWrappers ends a walk that recycled pids have turned into a loop.
const maxWrappers = 8

// route is one way from an agent out to the screen.
type route struct {
	// hops are the multiplexers on the way, innermost first.
	hops []hop
	host desktop.Emulator
	// veiled is set when it passes through a program that may be showing something else, such as an editor.
	veiled bool
}

// seat is where a process sits: in a pane, or else in a terminal or an app.
type seat struct {
	pane mux.Pane
	// process is the outermost wrapper that has a terminal of its own, or else the process itself.
	process proc.Process
	veiled  bool
}

// hop is a pane, and a client that can show it.
type hop struct {
	pane   mux.Pane
	client mux.Client
	// inside is a process in the pane.
	inside proc.Process
}

// visit is one use of the Jumper, and remembers what it has asked.
type visit struct {
	*Jumper
	// passedOver holds the terminals that will not do, when a new one is wanted.
	passedOver []proc.Ref
	survey     *desktop.Survey
	// own is the way from the caller out to the screen, once it has been sought.
	own *route
}

func (o *Jumper) visit() *visit { return &visit{Jumper: o, survey: o.Desktop.Survey()} }

func (v *visit) locate(ctx context.Context, s mux.Subject) (seat, error) {
	at := seat{process: s.Process}
	for range maxWrappers {
		var err error
		if at.pane, err = v.Muxes.Locate(ctx, s); !errors.Is(err, mux.ErrOutside) {
			return at, err
		}
		_, wrapper := v.survey.Trace(ctx, at.process)
		if wrapper == nil {
			break
		}
		at.process, at.veiled = *wrapper, at.veiled || !transparent(wrapper.Name)
		s = mux.Subject{Process: *wrapper}
	}
	return at, nil
}

// transparent reports whether a wrapper always shows the terminal that it wraps.
func transparent(name string) bool {
	return slices.Contains([]string{"script", "sudo", "su", "asciinema", "rlwrap"}, name)
}

// routesTo returns every way to a door. There is none to a pane or a job that no terminal is attached to.
func (v *visit) routesTo(ctx context.Context, d door) ([]route, error) {
	var viewers []proc.Process
	switch {
	case d.far != nil:
		viewers = d.far.viewers(d.agent)
	case d.jobs != nil:
		viewers = d.jobs.Viewers(d.agent)
	default:
		return v.routesOut(ctx, d.seat, route{})
	}
	var routes []route
	for _, viewer := range viewers {
		routes = append(routes, v.routesFrom(ctx, viewer, route{})...)
	}
	return routes, nil
}

// routesFrom drops errors: a viewer or a client inside a multiplexer that does not answer leads nowhere.
func (v *visit) routesFrom(ctx context.Context, p proc.Process, behind route) []route {
	if p.Suspended {
		return nil
	}
	at, err := v.locate(ctx, mux.Subject{Process: p})
	if err != nil {
		return nil
	}
	routes, _ := v.routesOut(ctx, at, behind)
	return routes
}

// routesOut returns each way to carry on from a seat, after the part of a route that led to it.
func (v *visit) routesOut(ctx context.Context, at seat, behind route) ([]route, error) {
	behind.veiled = behind.veiled || at.veiled
	if at.pane == nil {
		behind.host, _ = v.survey.Trace(ctx, at.process)
		return []route{behind}, nil
	}
	if slices.ContainsFunc(behind.hops, func(h hop) bool { return h.pane.Server() == at.pane.Server() }) {
		return nil, nil // a server attached inside itself; its outer client is a route of its own
	}
	clients, err := at.pane.Clients(ctx)
	var routes []route
	for _, client := range clients {
		r := behind
		r.hops = append(slices.Clone(r.hops), hop{pane: at.pane, client: client, inside: at.process})
		if process, err := v.Procs.Get(client.PID); err == nil {
			routes = append(routes, v.routesFrom(ctx, process, r)...)
		} else if client.PID == 0 {
			r.host = desktop.Unfound()
			routes = append(routes, r)
		}
	}
	return routes, err
}

// showing reports whether every multiplexer on the way is on its pane already.
func (r route) showing() bool {
	return !slices.ContainsFunc(r.hops, func(h hop) bool { return !h.client.OnPane })
}
