package launchers

import (
	"context"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"perch/core/agent"
	"perch/core/desktop"
	"perch/core/mux"
	"perch/core/proc"
)

// recentKey is how long a key pressed in a pane stands as proof, where the desktop gives none.
const recentKey = 5 * time.Second

// Looking returns the rows that the person is provably looking at, through every layer.
func (o *Opener) Looking(ctx context.Context, rows []agent.Agent) map[agent.ID]bool {
	seen := map[agent.ID]bool{}
	if len(rows) == 0 {
		return seen
	}
	g := gaze{visit: o.visit(), shown: map[proc.Ref][]int{}, crowded: map[proc.Ref]int{}}
	g.ruleOut(ctx, pidsOf(rows[0], rows))
	subjects := map[agent.ID][]mux.Subject{}
	for _, a := range rows {
		subjects[a.ID] = g.subjectsOf(a)
		for _, s := range subjects[a.ID] {
			holder, _ := proc.Holder(o.Procs, s.Process)
			g.crowded[holder.Ref]++
		}
	}
	for _, a := range rows {
		if slices.ContainsFunc(subjects[a.ID], func(s mux.Subject) bool { return g.sees(ctx, s) }) {
			seen[a.ID] = true
		}
	}
	return seen
}

// gaze is one call of Looking.
type gaze struct {
	*visit
	// noTerminals is set when the active window holds no terminal, noClients when it holds no multiplexer's client.
	noTerminals, noClients bool
	// crowded counts the rows of each multiplexer server. For one with several, shown holds the first
	// process of each pane that a client is on, which spares asking about every row.
	crowded map[proc.Ref]int
	shown   map[proc.Ref][]int
}

// ruleOut learns what it can from the active window and the process table, which start no program.
func (g *gaze) ruleOut(ctx context.Context, pids []int) {
	if _, app, ok := g.survey.Active(ctx, pids...); ok && app.PID != 0 {
		tabs := g.survey.Tabs(app)
		g.noTerminals = len(tabs) == 0
		g.noClients = !slices.ContainsFunc(tabs, func(tab proc.Process) bool { return g.holdsClient(tab, maxWrappers) })
	}
}

// holdsClient goes by names. A server's binary that an upgrade replaced runs as "exe".
func (g *gaze) holdsClient(p proc.Process, depth int) bool {
	if p.Name == "exe" || p.Name == filepath.Base(g.Self) ||
		slices.ContainsFunc(g.Muxes, func(m mux.Mux) bool { return strings.HasPrefix(strings.ToLower(p.Name), string(m.Kind())) }) {
		return true
	}
	return depth > 0 && slices.ContainsFunc(proc.Children(g.Procs, p.PID), func(child proc.Process) bool { return g.holdsClient(child, depth-1) })
}

// subjectsOf returns the processes that may be showing a row in the active window.
func (g *gaze) subjectsOf(a agent.Agent) []mux.Subject {
	var subjects []mux.Subject
	if jobs, ok := g.Jobs[a.Harness]; g.noTerminals || a.Place.Kind == agent.PlaceHeadless {
		return nil
	} else if ok && a.Local.Job != nil {
		for _, viewer := range jobs.Viewers(a) {
			subjects = append(subjects, mux.Subject{Process: viewer})
		}
	} else if s, err := mux.SubjectOf(g.Procs, a); err == nil {
		subjects = append(subjects, s)
	}
	// A job that is suspended, or behind another program, is not what its terminal shows.
	return slices.DeleteFunc(subjects, func(s mux.Subject) bool { return s.Process.TTY == "" || s.Process.Group != s.Process.Foreground })
}

func (g *gaze) sees(ctx context.Context, s mux.Subject) bool {
	if g.noClients {
		host, wrapper := g.survey.Trace(ctx, s.Process)
		return wrapper == nil && g.proven(ctx, route{host: host})
	}
	server, _ := proc.Holder(g.Procs, s.Process)
	if shown, known := g.shown[server.Ref]; known && !slices.Contains(shown, s.Process.Session) {
		return false
	}
	// A wrapper may be an editor that shows something else, so it is not looked through.
	pane, err := g.Muxes.Locate(ctx, s)
	if _, broken := err.(*mux.Error); broken { //nolint:errorlint // Locate returns it bare
		g.shown[server.Ref] = nil
		return false
	}
	routes, _ := g.routesOut(ctx, pane, s.Process, nil)
	if _, known := g.shown[server.Ref]; !known && pane != nil && g.crowded[server.Ref] > 1 {
		g.noteShown(ctx, server.Ref, pane, routes)
	}
	return slices.ContainsFunc(routes, func(r route) bool { return g.proven(ctx, r) })
}

func (g *gaze) noteShown(ctx context.Context, server proc.Ref, pane mux.Pane, routes []route) {
	tracker, ok := pane.(mux.Tracker)
	if !ok || len(routes) == 0 {
		return // with no client here, another pane may still have one: not every multiplexer moves clients
	}
	var shown []int
	for _, r := range routes {
		if g.survey.Focus(ctx, r.host) == desktop.Elsewhere {
			continue
		}
		pid, err := tracker.Showing(ctx, r.hops[0].client)
		if err != nil {
			return
		}
		shown = append(shown, pid)
	}
	g.shown[server] = shown
}

func (g *gaze) proven(ctx context.Context, r route) bool {
	if !r.showing() {
		return false
	}
	switch g.survey.Focus(ctx, r.host) {
	case desktop.Elsewhere:
		return false
	case desktop.Unknown:
		if !r.vouchedFor() {
			return false
		}
	case desktop.Here:
	}
	return !g.survey.Away(ctx, r.host)
}

// vouchedFor reports whether a multiplexer on the way has proof of its own that the person is there.
func (r route) vouchedFor() bool {
	if len(r.hops) == 0 {
		return false
	}
	return r.hops[len(r.hops)-1].client.HostFocused || time.Since(r.hops[0].client.LastInput) < recentKey
}
