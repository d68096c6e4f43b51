package tray

import (
	"strings"
	"sync"
	"testing"

	"perch/assets"
	"perch/core/agent"
)

// fakeTray is as strict as the strictest system, and counts the edits that a panel would pay for.
type fakeTray struct {
	t *testing.T

	mu    sync.Mutex
	items []*fakeItem
	edits int
	draws int
}

type fakeItem struct {
	tray             *fakeTray
	children         []*fakeItem
	label            string
	mark             agent.State
	hidden, disabled bool
	ticked           bool
	clicks           chan struct{}
}

func (f *fakeTray) edit(target *fakeItem, change func()) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if target != nil && target.hidden {
		f.t.Errorf("edited %q while it was hidden", target.label)
	}
	f.edits++
	change()
}

func (f *fakeTray) setIcon(assets.Icon) { f.edit(nil, func() {}) }
func (f *fakeTray) setTooltip(string)   { f.edit(nil, func() {}) }
func (f *fakeTray) addSeparator()       { f.add(nil).setText("---", "") }

func (f *fakeTray) addTickable() item { return f.add(nil) }

func (*fakeTray) disconnected() <-chan struct{} { return nil }

func (*fakeTray) reconnect() {}

func (f *fakeTray) drawn() {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.draws++
}

func (f *fakeTray) counts() (edits, draws int) {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.edits, f.draws
}

func (f *fakeTray) add(parent item) item {
	added := &fakeItem{tray: f, clicks: make(chan struct{})}
	if p, ok := parent.(*fakeItem); ok {
		f.edit(p, func() { p.children = append(p.children, added) })
	} else {
		f.edit(nil, func() { f.items = append(f.items, added) })
	}
	return added
}

func (i *fakeItem) setText(label string, mark agent.State) {
	if i.mark != "" && mark == "" {
		i.tray.t.Errorf("%q keeps the mark of %q", label, i.label)
	}
	i.tray.edit(i, func() { i.label, i.mark = label, mark })
}
func (i *fakeItem) setEnabled(enabled bool)  { i.tray.edit(i, func() { i.disabled = !enabled }) }
func (i *fakeItem) setVisible(visible bool)  { i.tray.edit(nil, func() { i.hidden = !visible }) }
func (i *fakeItem) setTicked(ticked bool)    { i.tray.edit(i, func() { i.ticked = ticked }) }
func (i *fakeItem) clicked() <-chan struct{} { return i.clicks }

func (f *fakeTray) walk(visit func(line string, i *fakeItem)) {
	f.mu.Lock()
	defer f.mu.Unlock()
	var walk func(indent string, items []*fakeItem)
	walk = func(indent string, items []*fakeItem) {
		for _, i := range items {
			line := i.label
			if i.mark != "" {
				line = "[" + string(i.mark) + "] " + line
			}
			if i.ticked {
				line = "✓ " + line
			}
			if i.disabled {
				line = "(" + line + ")"
			}
			if !i.hidden {
				visit(indent+line, i)
				walk("  ", i.children)
			}
		}
	}
	walk("", f.items)
}

// lines shows a mark in square brackets, a disabled item in round ones, and a submenu indented.
func (f *fakeTray) lines() (lines []string) {
	f.walk(func(line string, _ *fakeItem) { lines = append(lines, line) })
	return lines
}

func (f *fakeTray) find(text string) (found *fakeItem) {
	f.walk(func(line string, i *fakeItem) {
		if strings.Contains(line, text) {
			found = i
		}
	})
	if found == nil {
		f.t.Fatalf("no %q in %q", text, f.lines())
	}
	return found
}
