package launchers

import (
	"context"
	"errors"
	"slices"

	"perch/core/desktop"
	"perch/core/mux"
	"perch/core/proc"
)

// maxWrappers ends a walk that recycled pids have turned into a loop.
const maxWrappers = 8

// route is one way from an agent out to the screen.
type route struct {
	// hops are the multiplexers on the way, innermost first.
	hops []hop
	host desktop.Host
}

// hop is a pane, and a client that can show it.
type hop struct {
	pane   mux.Pane
	client mux.Client
	// inside is a process in the pane.
	inside proc.Process
}

// visit is one use of the Opener, and remembers what it has asked.
type visit struct {
	*Opener
	survey *desktop.Survey
	// own is the way from the caller out to the screen, once it has been sought.
	own *route
}

func (o *Opener) visit() *visit { return &visit{Opener: o, survey: o.Desktop.Survey()} }

// locate returns the pane that shows a process, if any, looking through wrappers that have a terminal
// of their own. It also returns the outermost of those, or else the process.
func (v *visit) locate(ctx context.Context, s mux.Subject) (mux.Pane, proc.Process, error) {
	for range maxWrappers {
		pane, err := v.Muxes.Locate(ctx, s)
		if !errors.Is(err, mux.ErrOutside) {
			return pane, s.Process, err
		}
		_, wrapper := v.survey.Trace(ctx, s.Process)
		if wrapper == nil {
			break
		}
		s = mux.Subject{Process: *wrapper}
	}
	return nil, s.Process, nil
}

// routesTo returns every way to a door. There is none to a pane or a job that no terminal is attached to.
func (v *visit) routesTo(ctx context.Context, d door) ([]route, error) {
	if d.jobs == nil {
		return v.routesOut(ctx, d.pane, d.process, nil)
	}
	var routes []route
	for _, viewer := range d.jobs.Viewers(d.agent) {
		routes = append(routes, v.routesFrom(ctx, viewer, nil)...)
	}
	return routes, nil
}

// routesFrom drops errors: a viewer or a client inside a multiplexer that does not answer leads nowhere.
func (v *visit) routesFrom(ctx context.Context, p proc.Process, behind []hop) []route {
	if p.Suspended {
		return nil
	}
	pane, p, err := v.locate(ctx, mux.Subject{Process: p})
	if err != nil {
		return nil
	}
	routes, _ := v.routesOut(ctx, pane, p, behind)
	return routes
}

func (v *visit) routesOut(ctx context.Context, pane mux.Pane, p proc.Process, behind []hop) ([]route, error) {
	if pane == nil {
		host, _ := v.survey.Trace(ctx, p)
		return []route{{hops: behind, host: host}}, nil
	}
	if slices.ContainsFunc(behind, func(h hop) bool { return h.pane.Server() == pane.Server() }) {
		return nil, nil // a server attached inside itself; its outer client is a route of its own
	}
	clients, err := pane.Clients(ctx)
	var routes []route
	for _, client := range clients {
		hops := append(slices.Clone(behind), hop{pane: pane, client: client, inside: p})
		if process, err := v.Procs.Get(client.PID); err == nil {
			routes = append(routes, v.routesFrom(ctx, process, hops)...)
		} else if client.PID == 0 {
			routes = append(routes, route{hops: hops, host: desktop.Unfound()})
		}
	}
	return routes, err
}

// showing reports whether every multiplexer on the way is on its pane already.
func (r route) showing() bool {
	return !slices.ContainsFunc(r.hops, func(h hop) bool { return !h.client.OnPane })
}
