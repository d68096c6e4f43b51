package start

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"strings"

	"perch/core/agent"
	"perch/core/mux"
	"perch/core/sys/run"
)

// OpenLayout opens the tab that a file describes, whole or not at all.
func (l Launcher) OpenLayout(ctx context.Context, file string) (agent.Place, error) {
	tiler, path, open, err := l.findLayout(ctx, file)
	if err != nil {
		return agent.Place{}, err
	}
	if open {
		return agent.Place{}, fmt.Errorf("%s is open already; close it first with --close", file)
	}
	plan, err := l.readLayout(path)
	if err != nil {
		return agent.Place{}, err
	}
	tab := mux.Tab{Title: plan.name, Tag: tagOf(path), Rows: plan.rows, Focus: plan.focus}
	programs, handovers := make([]program, len(plan.panes)), make([]*handover, len(plan.panes))
	for i, pane := range plan.panes {
		if programs[i], err = l.programFor(pane, tiler.PaneVariables()); err != nil {
			return agent.Place{}, fmt.Errorf("%s, pane %d: %w", file, i+1, err)
		}
		if handovers[i], err = newHandover(); err != nil {
			return agent.Place{}, err
		}
		defer handovers[i].close()
		tab.Panes = append(tab.Panes, mux.Tile{Argv: handovers[i].argv(l.Self), Share: plan.share(i)})
	}
	// No program starts before every pane is there.
	place, err := tiler.OpenTab(ctx, l.unmarked(), tab)
	for i := 0; err == nil && i < len(programs); i++ {
		err = handovers[i].serve(ctx, programs[i], func(int) error { return nil })
	}
	if err != nil {
		_ = tiler.CloseTagged(context.WithoutCancel(ctx), l.unmarked(), tab.Tag)
	}
	return place, err
}

// CloseLayout closes the panes that a file opened. It does not read the file, which may have changed or gone.
func (l Launcher) CloseLayout(ctx context.Context, file string) error {
	tiler, path, open, err := l.findLayout(ctx, file)
	if err != nil {
		return err
	}
	if !open {
		return fmt.Errorf("%s is not open in %s", file, tiler.Kind())
	}
	return tiler.CloseTagged(ctx, l.unmarked(), tagOf(path))
}

func tagOf(path string) string { return string(agent.NewID("layout", path)) }

func (l Launcher) findLayout(ctx context.Context, file string) (tiler mux.Tiler, path string, open bool, err error) {
	if path, err = filepath.Abs(l.expand(file)); err != nil {
		return nil, "", false, err
	}
	if dir, err := filepath.EvalSymlinks(filepath.Dir(path)); err == nil {
		path = filepath.Join(dir, filepath.Base(path))
	}
	err = errors.New("no multiplexer here can open a layout")
	for _, opener := range l.Openers {
		if tiler, ok := opener.(mux.Tiler); ok {
			if err = tiler.Ready(ctx, l.unmarked()); err == nil {
				count, err := tiler.Tagged(ctx, l.unmarked(), tagOf(path))
				return tiler, path, count > 0, err
			}
		}
	}
	return nil, "", false, err
}

func (l Launcher) programFor(pane layoutPane, paneVariables []string) (program, error) {
	env, err := l.declare(pane.dir, false, pane.env, paneVariables)
	if err != nil {
		return program{}, errors.New(err.Error()) // a fault of the file, not of the command line
	}
	argv := pane.command(env)
	name := argv[0]
	if strings.ContainsRune(name, filepath.Separator) && !filepath.IsAbs(name) {
		name = filepath.Join(pane.dir, name)
	}
	path, err := run.LookOn(l.Runner, env["PATH"], name)
	if err != nil {
		return program{}, fmt.Errorf("there is no program %s; install it, or give its path", name)
	}
	return programOf(pane.dir, append([]string{path}, argv[1:]...), env, paneVariables), nil
}
