package start

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"perch/core/agent"
	"perch/core/mux"
	"perch/core/store/tomlfile"
	"perch/core/sys/run"
	"perch/core/sys/text"
)

// OpenLayout opens the tab that a file describes, whole or not at all.
func (l Launcher) OpenLayout(ctx context.Context, file string) (agent.Place, error) {
	path, err := l.layoutPath(file)
	if err != nil {
		return agent.Place{}, err
	}
	release, err := l.lock(ctx, path)
	if err != nil {
		return agent.Place{}, err
	}
	defer release()
	tiler, open, err := l.findLayout(ctx, path)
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
	tab := mux.Tab{Title: plan.name, Tag: tagOf(path), Rows: plan.rows, Focus: plan.focus()}
	programs := make([]program, len(plan.panes))
	handovers := make([]*handover, len(plan.panes))
	for i, pane := range plan.panes {
		programs[i], err = l.programFor(pane, tiler.PaneVariables())
		if err != nil {
			return agent.Place{}, fmt.Errorf("%s, pane %d: %w", file, i+1, err)
		}
		handovers[i], err = newHandover()
		if err != nil {
			return agent.Place{}, err
		}
		defer handovers[i].close()
		tab.Panes = append(tab.Panes, mux.Tile{Argv: handovers[i].argv(l.Self), Share: plan.share(i)})
	}
	// No program starts before every pane is there.
	place, err := tiler.OpenTab(ctx, l.BaseEnv(), tab)
	// These are the words of tmux 3.6 and of the host.
	if err != nil && strings.Contains(err.Error(), "no space for") {
		err = fmt.Errorf("%s: %w", file, plan.noRoom())
	}
	for i := 0; err == nil && i < len(programs); i++ {
		err = handovers[i].serve(ctx, func(int) (program, error) { return programs[i], nil })
	}
	if err != nil {
		_ = tiler.CloseTagged(context.WithoutCancel(ctx), l.BaseEnv(), tab.Tag)
	}
	return place, err
}

// CloseLayout closes the panes that a file opened. It does not read the file, which may have changed or gone.
func (l Launcher) CloseLayout(ctx context.Context, file string) error {
	path, err := l.layoutPath(file)
	if err != nil {
		return err
	}
	tiler, open, err := l.findLayout(ctx, path)
	if err != nil {
		return err
	}
	if !open {
		return fmt.Errorf("%s is not open in %s", file, tiler.Kind())
	}
	return tiler.CloseTagged(ctx, l.BaseEnv(), tagOf(path))
}

func tagOf(path string) string { return string(agent.NewID("layout", path)) }

// layoutPath returns the same path for a file from whichever folder it is named.
func (l Launcher) layoutPath(file string) (string, error) {
	path, err := filepath.Abs(l.expand(file))
	if err != nil {
		return "", err
	}
	if dir, err := filepath.EvalSymlinks(filepath.Dir(path)); err == nil {
		path = filepath.Join(dir, filepath.Base(path))
	}
	return path, nil
}

// findLayout returns the multiplexer that layouts go to, and whether this one is open there.
func (l Launcher) findLayout(ctx context.Context, path string) (mux.Tiler, bool, error) {
	notReady := errors.New("no multiplexer here can open a layout")
	for _, opener := range l.Openers {
		tiler, can := opener.(mux.Tiler)
		if !can {
			continue
		}
		notReady = tiler.Ready(ctx, l.BaseEnv())
		if notReady == nil {
			count, err := tiler.Tagged(ctx, l.BaseEnv(), tagOf(path))
			return tiler, count > 0, err
		}
	}
	return nil, false, notReady
}

func (l Launcher) programFor(pane layoutPane, paneVariables []string) (program, error) {
	env, err := l.programEnv(pane.dir, false, pane.env, paneVariables)
	if err != nil {
		return program{}, errors.New(err.Error()) // a mistake of the file, not of the command line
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

// maxPanes keeps every pane of a 200x50 tab usable.
const maxPanes = 12

// layout is a layout file.
type layout struct {
	name string
	rows bool
	// ratio is the first pane's share, or zero for equal ones.
	ratio float64
	panes []layoutPane
}

type layoutPane struct {
	// With neither script nor argv, the pane runs a shell.
	script string
	argv   []string
	dir    string
	// env holds NAME=value entries: the file's, then the pane's own.
	env   []string
	focus bool
}

// readLayout refuses a file with any mistake, since half a layout is another layout. A byte that is not UTF-8
// is only warned of, and costs the setting or the pane that holds it, unless all the panes depend on that.
func (l Launcher) readLayout(path string) (layout, error) {
	content, err := tomlfile.Read(path)
	if err != nil {
		return layout{}, err
	}
	out := layout{name: strings.TrimSuffix(filepath.Base(path), filepath.Ext(path))}
	var sharedFlawed bool
	mistakes, err := tomlfile.Parse(tomlfile.Source{Path: path, Content: content, Home: l.Home}, func(t *tomlfile.Table) {
		shared := layoutPane{dir: filepath.Dir(path)}
		l.readDirAndEnv(t, &shared)
		sharedFlawed = t.Flawed()
		tomlfile.Set(t, "name", &out.name, tomlfile.Word)
		tomlfile.Set(t, "ratio", &out.ratio, tomlfile.Number(0.1, 0.9))
		var split string
		tomlfile.Set(t, "split", &split, tomlfile.OneOf("rows", "columns"))
		out.rows = split == "rows"
		out.panes = l.readPanes(t, shared)
	})
	refused := sharedFlawed || len(out.panes) == 0 || slices.ContainsFunc(mistakes, func(f tomlfile.Mistake) bool { return !f.NotUTF8 })
	for _, mistake := range mistakes[:min(len(mistakes), 20)] {
		if refused {
			err = errors.Join(err, mistake)
		} else {
			l.warn(mistake.Error())
		}
	}
	if err == nil && (len(out.panes) == 0 || len(out.panes) > maxPanes) {
		err = fmt.Errorf("%s has %d [[pane]] entries; a layout takes 1 to %d", path, len(out.panes), maxPanes)
	}
	title := text.Fit(out.name, 64)
	if err == nil && title != out.name {
		l.warn(fmt.Sprintf("The tab is called %q, since a title is one plain line of at most 64 characters.", title))
	}
	out.name = title
	return out, err
}

func (l Launcher) readPanes(t *tomlfile.Table, shared layoutPane) []layoutPane {
	focused := false
	return tomlfile.Each(t, "pane", func(t *tomlfile.Table) layoutPane {
		pane := layoutPane{dir: shared.dir, env: slices.Clone(shared.env)}
		tomlfile.Set(t, "focus", &pane.focus, tomlfile.Bool)
		if pane.focus && focused {
			t.Reject("an earlier pane has the focus already; keep one focus = true")
		}
		focused = focused || pane.focus
		l.readDirAndEnv(t, &pane)
		tomlfile.Set(t, "command", new(bool), func(v tomlfile.Value) (bool, error) { return true, pane.readCommand(v) })
		return pane
	})
}

// readDirAndEnv reads what both the file and a pane can have.
func (l Launcher) readDirAndEnv(t *tomlfile.Table, pane *layoutPane) {
	tomlfile.Set(t, "dir", &pane.dir, func(v tomlfile.Value) (string, error) {
		dir, err := tomlfile.Path(v)
		if err != nil {
			return "", err
		}
		dir, err = l.folder(pane.dir, dir)
		if err != nil {
			return "", fmt.Errorf("will not do: %w", err)
		}
		return dir, nil
	})
	t.Table("env", func(t *tomlfile.Table) {
		t.Visit(func(name string, v tomlfile.Value) error {
			if !isVariableName(name) {
				return errors.New(notVariableName)
			}
			value, err := tomlfile.Text(v)
			pane.env = append(pane.env, name+"="+value)
			return err
		})
	})
}

func (p *layoutPane) readCommand(v tomlfile.Value) (err error) {
	if v.IsList() {
		p.argv, err = tomlfile.Command(v)
	} else {
		p.script, err = tomlfile.Word(v)
	}
	return err
}

func (p layoutPane) command(env map[string]string) []string {
	shell := cmp.Or(env["SHELL"], "/bin/sh")
	switch {
	case p.argv != nil:
		return p.argv
	case p.script != "":
		return []string{shell, "-c", p.script}
	}
	return []string{shell}
}

func (out layout) focus() int {
	return max(slices.IndexFunc(out.panes, func(p layoutPane) bool { return p.focus }), 0)
}

func (out layout) share(pane int) float64 {
	count := float64(len(out.panes))
	switch {
	case out.ratio == 0 || count == 1:
		return 1 / count
	case pane == 0:
		return out.ratio
	}
	return (1 - out.ratio) / (count - 1)
}

// noRoom says why the panes do not fit, and what would help.
func (out layout) noRoom() error {
	panes, other := "columns", "rows"
	if out.rows {
		panes, other = other, panes
	}
	cure := fmt.Sprintf("use fewer panes, or try split = %q", other)
	if out.ratio != 0 {
		return fmt.Errorf("%d %s do not fit in the window with ratio = %v; leave out ratio, %s", len(out.panes), panes, out.ratio, cure)
	}
	return fmt.Errorf("%d %s do not fit in the window; %s", len(out.panes), panes, cure)
}
