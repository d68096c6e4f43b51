package launchers

import (
	"context"
	"slices"

	"perch/core/agent"
	"perch/core/desktop"
	"perch/core/mux"
)

// best picks the route that disturbs least and ends nearest the person.
func (v *visit) best(ctx context.Context, routes []route) (route, bool) {
	if len(routes) == 0 {
		return route{}, false
	}
	return slices.MaxFunc(routes, func(a, b route) int { return slices.Compare(v.merits(ctx, a), v.merits(ctx, b)) }), true
}

// merits lists what speaks for a route, weightiest first.
func (v *visit) merits(ctx context.Context, r route) []int64 {
	var inner mux.Client
	if len(r.hops) > 0 {
		inner = r.hops[0].client
	}
	return []int64{
		count(v.isOwn(ctx, r)), int64(r.host.Reach),
		count(r.showing()), count(inner.OnPane), count(inner.OnSession),
		int64(v.survey.Focus(ctx, r.host)), inner.LastInput.UnixMilli(),
	}
}

func count(yes bool) int64 {
	if yes {
		return 1
	}
	return 0
}

// serves reports whether a route is better than a new terminal. One that ends on another machine
// is so only for the person who sits there.
func (v *visit) serves(ctx context.Context, r route, a agent.Agent, all []agent.Agent) bool {
	if r.host.Reach != desktop.Remote || v.isOwn(ctx, r) {
		return true
	}
	_, err := v.Desktop.Session(pidsOf(a, all)...)
	return err != nil
}

// isOwn reports whether a route ends in the terminal that the caller was typed in.
func (v *visit) isOwn(ctx context.Context, r route) bool {
	own := v.ownRoute(ctx)
	return r.host.Tab.PID != 0 && own.host.Tab.Ref == r.host.Tab.Ref ||
		slices.ContainsFunc(r.hops, own.uses)
}

func (r route) uses(other hop) bool {
	return slices.ContainsFunc(r.hops, func(h hop) bool {
		return h.client.ID == other.client.ID && h.pane.Server() == other.pane.Server()
	})
}

// ownRoute finds the caller's terminal. Of several clients that show its pane, it is the one that took the last key.
func (v *visit) ownRoute(ctx context.Context) route {
	if v.own != nil {
		return *v.own
	}
	v.own = &route{}
	caller, err := v.Procs.Get(v.Caller)
	if err != nil || caller.TTY == "" {
		return *v.own
	}
	routes := slices.DeleteFunc(v.routesFrom(ctx, caller, route{}), func(r route) bool {
		return len(r.hops) > 0 && !r.hops[0].client.OnSession
	})
	typedIn := func(r route) []int64 {
		if len(r.hops) == 0 {
			return nil
		}
		return []int64{count(r.showing()), r.hops[0].client.LastInput.UnixMilli(), int64(v.survey.Focus(ctx, r.host))}
	}
	if len(routes) > 0 {
		*v.own = slices.MaxFunc(routes, func(a, b route) int { return slices.Compare(typedIn(a), typedIn(b)) })
	}
	return *v.own
}

func (v *visit) callerIsIn(ctx context.Context, server string) bool {
	caller, err := v.Procs.Get(v.Caller)
	if err != nil {
		return false
	}
	at, _ := v.locate(ctx, mux.Subject{Process: caller})
	return at.pane != nil && at.pane.Server() == server
}
