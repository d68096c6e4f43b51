package launchers

import (
	"context"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"perch/core/agent"
	"perch/core/desktop"
	"perch/core/harness"
	"perch/core/mux"
	"perch/core/sys/proc"
)

// recentKey is how long a key pressed in a pane stands as proof, where the desktop gives none.
const recentKey = 5 * time.Second

// Looking returns the rows that the person is provably looking at, through every layer.
func (o *Jumper) Looking(ctx context.Context, rows []agent.Agent) map[agent.ID]bool {
	seen := map[agent.ID]bool{}
	if len(rows) == 0 {
		return seen
	}
	ctx = mux.Glance(ctx)
	g := gaze{visit: o.visit(), shown: map[proc.Ref][]int{}, crowded: map[proc.Ref]int{}}
	g.ruleOut(ctx, pidsOf(rows[0], rows))
	subjects, servers := map[agent.ID][]mux.Subject{}, map[proc.Ref]proc.Ref{}
	for _, a := range rows {
		subjects[a.ID] = g.subjectsOf(a)
		for _, s := range subjects[a.ID] {
			holder, _ := proc.Holder(o.Procs, s.Process)
			servers[s.Process.Ref] = holder.Ref
			g.crowded[holder.Ref]++
		}
	}
	for _, a := range rows {
		if slices.ContainsFunc(subjects[a.ID], func(s mux.Subject) bool { return g.sees(ctx, s, servers[s.Process.Ref]) }) {
			seen[a.ID] = true
		}
	}
	return seen
}

// gaze is one call of Looking.
type gaze struct {
	*visit
	// noTerminals is set when the active window holds no terminal.
	noTerminals bool
	// crowded counts the rows of each multiplexer server. For one with several, shown holds the first
	// process of each pane that a client is on, which spares asking about every row.
	crowded map[proc.Ref]int
	shown   map[proc.Ref][]int
}

// ruleOut learns what it can from the active window and the process table, which start no program.
func (g *gaze) ruleOut(ctx context.Context, pids []int) {
	_, app, ok := g.survey.Active(ctx, pids...)
	if !ok || app.PID == 0 {
		return
	}
	tabs := g.survey.Tabs(app)
	g.noTerminals = len(tabs) == 0
	if !slices.ContainsFunc(tabs, func(tab proc.Process) bool { return g.holdsClient(tab, maxWrappers) }) {
		withoutMuxes := *g.Jumper
		withoutMuxes.Muxes = nil
		g.Jumper = &withoutMuxes
	}
}

func (g *gaze) holdsClient(p proc.Process, depth int) bool {
	return g.mayBeClient(p) ||
		depth > 0 && slices.ContainsFunc(proc.Children(g.Procs, p.PID), func(child proc.Process) bool { return g.holdsClient(child, depth-1) })
}

// mayBeClient goes by a process's name. A server's binary that an upgrade replaced runs as "exe".
func (o *Jumper) mayBeClient(p proc.Process) bool {
	return p.Name == "exe" || p.Name == filepath.Base(o.Self) ||
		slices.ContainsFunc(o.Muxes, func(m mux.Mux) bool { return strings.HasPrefix(p.Name, string(m.Kind())) })
}

// subjectsOf returns the processes that may be showing a row in the active window.
func (g *gaze) subjectsOf(a agent.Agent) []mux.Subject {
	if g.noTerminals || a.Place.Kind == agent.PlaceHeadless {
		return nil
	}
	var subjects []mux.Subject
	if jobs, ok := g.Jobs[a.Harness]; ok && a.Local.Job != nil {
		for _, viewer := range g.knownViewers(jobs, a) {
			subjects = append(subjects, mux.Subject{Process: viewer})
		}
	} else if s, err := mux.SubjectOf(g.Procs, a); err == nil {
		subjects = append(subjects, s)
	}
	// A job that is suspended, or behind another program, is not what its terminal shows.
	return slices.DeleteFunc(subjects, func(s mux.Subject) bool { return s.Process.TTY == "" || s.Process.Group != s.Process.Foreground })
}

// knownViewers goes by the list's own, since this is asked every few seconds and a search reads the whole process table.
func (g *gaze) knownViewers(jobs harness.Jobs, a agent.Agent) []proc.Process {
	checker, ok := jobs.(harness.ViewChecker)
	if !ok {
		return jobs.Viewers(a)
	}
	var viewers []proc.Process
	for _, pid := range a.Local.Job.Viewers {
		if p, err := g.Procs.Get(pid); err == nil && checker.Views(p, a) {
			viewers = append(viewers, p)
		}
	}
	return viewers
}

func (g *gaze) sees(ctx context.Context, s mux.Subject, server proc.Ref) bool {
	if shown, known := g.shown[server]; known && !slices.Contains(shown, s.Process.Session) {
		return false
	}
	at, err := g.locate(ctx, s)
	if err != nil {
		g.shown[server] = nil
		return false
	}
	routes, _ := g.routesOut(ctx, at, route{})
	if _, known := g.shown[server]; !known && at.process.Ref == s.Process.Ref && g.crowded[server] > 1 {
		g.noteShown(ctx, server, at.pane, routes)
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
	focus := g.survey.Focus(ctx, r.host)
	inFront := focus == desktop.Here && !r.veiled || focus != desktop.Elsewhere && r.vouchedFor()
	return inFront && !g.survey.Away(ctx, r.host)
}

// vouchedFor reports whether a multiplexer on the way has proof of its own that the person is there.
func (r route) vouchedFor() bool {
	if len(r.hops) == 0 {
		return false
	}
	return r.hops[len(r.hops)-1].client.HostFocused && !r.veiled || time.Since(r.hops[0].client.LastInput) < recentKey
}
