package start

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"strings"

	"perch/core/store/tomlfile"
	"perch/core/sys/text"
)

// mostPanes keeps every pane of a 200x50 tab usable.
const mostPanes = 12

// layout is a layout file.
type layout struct {
	name string
	rows bool
	// ratio is the first pane's share, or zero for equal ones.
	ratio float64
	panes []layoutPane
	focus int
}

type layoutPane struct {
	// With neither script nor argv, the pane runs a shell.
	script string
	argv   []string
	dir    string
	// env holds NAME=value entries: the file's, then the pane's own.
	env []string
}

// readLayout refuses a file with any fault, since half a layout is another layout.
func (l Launcher) readLayout(path string) (layout, error) {
	content, err := tomlfile.Read(path)
	if err != nil {
		return layout{}, err
	}
	out := layout{name: strings.TrimSuffix(filepath.Base(path), filepath.Ext(path))}
	faults, err := tomlfile.Parse(tomlfile.Source{Path: path, Content: content, Home: l.Home}, func(t *tomlfile.Table) {
		shared := layoutPane{dir: filepath.Dir(path)}
		l.readSetting(t, &shared)
		tomlfile.Set(t, "name", &out.name, tomlfile.Word)
		tomlfile.Set(t, "ratio", &out.ratio, tomlfile.Number(0.1, 0.9))
		var split string
		tomlfile.Set(t, "split", &split, tomlfile.OneOf("rows", "columns"))
		out.rows = split == "rows"
		out.readPanes(t, func(t *tomlfile.Table) layoutPane {
			pane := layoutPane{dir: shared.dir, env: append([]string{}, shared.env...)}
			l.readSetting(t, &pane)
			tomlfile.Set(t, "command", new(bool), func(v tomlfile.Value) (bool, error) { return true, pane.readCommand(v) })
			return pane
		})
	})
	for _, fault := range faults[:min(len(faults), 20)] {
		err = errors.Join(err, fault)
	}
	if err == nil && (len(out.panes) == 0 || len(out.panes) > mostPanes) {
		err = fmt.Errorf("%s has %d [[pane]] entries; a layout takes 1 to %d", path, len(out.panes), mostPanes)
	}
	out.name = text.Cut(text.Line(out.name), 64)
	return out, err
}

func (out *layout) readPanes(t *tomlfile.Table, read func(*tomlfile.Table) layoutPane) {
	count, focused := 0, false
	out.panes = tomlfile.Each(t, "pane", func(t *tomlfile.Table) layoutPane {
		var focus bool
		if tomlfile.Set(t, "focus", &focus, tomlfile.Bool); focus {
			if focused {
				t.Reject("an earlier pane has the focus already; keep one focus = true")
			}
			out.focus, focused = count, true
		}
		count++
		return read(t)
	})
}

// readSetting reads the folder and the variables, which both the file and a pane can have.
func (l Launcher) readSetting(t *tomlfile.Table, pane *layoutPane) {
	tomlfile.Set(t, "dir", &pane.dir, func(v tomlfile.Value) (string, error) {
		dir, err := tomlfile.Path(v)
		if err != nil {
			return "", err
		}
		if dir, err = l.folder(pane.dir, dir); err != nil {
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
