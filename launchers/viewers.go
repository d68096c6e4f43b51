package launchers

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"perch/core/agent"
	"perch/core/desktop"
	"perch/core/remote"
)

// DoorVariable holds the token of the `perch attach` that another machine ran.
const DoorVariable = "PERCH_DOOR"

// Viewers returns the terminals that lead to an agent and that another machine may hold, the best first.
func (o *Jumper) Viewers(ctx context.Context, a agent.Agent) ([]remote.Viewer, error) {
	v := o.visit()
	routes, err := v.ranked(ctx, a)
	var viewers []remote.Viewer
	for _, r := range routes {
		if viewer := v.viewerOf(r); viewer != (remote.Viewer{}) {
			viewers = append(viewers, viewer)
		}
	}
	return viewers, err
}

// Show turns one of them to the agent. Its window is for the other machine to raise.
func (o *Jumper) Show(ctx context.Context, a agent.Agent, in remote.Viewer) error {
	v := o.visit()
	routes, err := v.ranked(ctx, a)
	i := slices.IndexFunc(routes, func(r route) bool { return v.viewerOf(r) == in })
	if i < 0 || in == (remote.Viewer{}) {
		return cmp.Or(err, errors.New("the terminal that showed it has just closed"))
	}
	for _, h := range routes[i].hops {
		if err := h.pane.Focus(ctx, h.client); err != nil {
			return err
		}
	}
	return nil
}

func (v *visit) ranked(ctx context.Context, a agent.Agent) ([]route, error) {
	d, err := v.doorOf(ctx, a)
	if err != nil {
		return nil, err
	}
	routes, err := v.routesTo(ctx, d)
	slices.SortFunc(routes, func(a, b route) int { return slices.Compare(v.merits(ctx, b), v.merits(ctx, a)) })
	return routes, err
}

func (v *visit) viewerOf(r route) (viewer remote.Viewer) {
	outermost := r.host.Tab.PID
	if len(r.hops) > 0 {
		outermost = r.hops[len(r.hops)-1].client.PID
	}
	env, _ := v.Procs.Env(outermost, DoorVariable)
	viewer.Door = env[DoorVariable]
	// Any other terminal has only inherited the variable.
	if r.host.Reach == desktop.Remote {
		env, _ := v.Procs.Env(r.host.Tab.PID, "SSH_CONNECTION")
		viewer.Connection = env["SSH_CONNECTION"]
	}
	return viewer
}
