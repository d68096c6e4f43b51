package tray

import (
	"context"
	"time"

	"perch/assets"
	"perch/core/agent"
)

// surface is a system's tray. One goroutine calls it.
type surface interface {
	setIcon(icon assets.Icon)
	setTooltip(tooltip string)
	// add appends an item that shows, is enabled and has no label. A nil parent is the menu itself.
	add(parent item) item
	// addTickable is add for an item of the menu itself that can have a tick.
	addTickable() item
	addSeparator()
	// drawn follows each complete picture.
	drawn()
	// disconnected is closed when the system can no longer be reached. Nothing is drawn until reconnect returns.
	disconnected() <-chan struct{}
	reconnect()
}

// item is a line of the system's menu. Only one that shows may be edited: on Windows any edit shows it.
type item interface {
	setText(label string, mark agent.State)
	setEnabled(enabled bool)
	setVisible(visible bool)
	setTicked(ticked bool)
	clicked() <-chan struct{}
}

// slot is an item and what it shows. Slots are reused, and never removed.
type slot struct {
	item     item
	label    string
	mark     agent.State
	enabled  bool
	visible  bool
	ticked   bool
	position position
}

// pool is the slots of one block.
type pool struct {
	// submenu is nil for a block in the menu itself.
	submenu *slot
	slots   []*slot
}

type click struct {
	slot *slot
	at   time.Time
}

// view keeps a surface like the latest picture, with as few edits as it can.
type view struct {
	surface surface
	clicks  chan click
	done    <-chan struct{}

	shown    picture
	pools    []pool
	guard    clickGuard
	reworded int
}

func newView(ctx context.Context, s surface) *view {
	return &view{surface: s, clicks: make(chan click), done: ctx.Done()}
}

// draw returns the number of lines that it reworded.
func (v *view) draw(p picture, now time.Time) (reworded int) {
	v.reworded = 0
	first := v.pools == nil
	if first {
		v.build(p.blocks)
	}
	if first || p.icon != v.shown.icon {
		v.surface.setIcon(p.icon)
	}
	if p.summary != v.shown.summary {
		v.surface.setTooltip("perch: " + p.summary)
	}
	commands := map[position]command{}
	line := 0
	for i, b := range p.blocks {
		switch pool := &v.pools[i]; {
		case b.separator:
			line++
		case pool.submenu == nil:
			line = v.fill(pool, b.entries, position{line: line}, commands)
		case len(b.entries) == 0:
			pool.submenu.hide()
		default:
			pool.submenu.show(b.submenu, "", true)
			v.fill(pool, b.entries, position{submenu: pool.submenu}, commands)
			line++
		}
	}
	v.shown = p
	v.guard.update(commands, now)
	v.surface.drawn()
	return v.reworded
}

func (v *view) build(blocks []block) {
	v.pools = make([]pool, len(blocks))
	for i, b := range blocks {
		switch pool := &v.pools[i]; {
		case b.separator:
			v.surface.addSeparator()
		case b.submenu != "":
			// An item becomes a submenu by its first child, which a panel that met the item childless may drop.
			pool.submenu = v.newSlot(nil)
			v.newSlot(pool.submenu.item).hide()
		case b.tickable:
			pool.slots = []*slot{v.slotOf(v.surface.addTickable())}
		default:
			for range b.room {
				pool.slots = append(pool.slots, v.newSlot(nil))
			}
		}
	}
}

// fill shows entries from one position downwards, notes what a click on each would mean, and returns the next free line.
func (v *view) fill(p *pool, entries []entry, at position, commands map[position]command) int {
	for i, e := range entries {
		if i == len(p.slots) {
			p.slots = append(p.slots, v.newSlot(p.submenu.item))
		}
		if e.label == "" {
			p.slots[i].hide()
			continue
		}
		if p.slots[i].label != e.label {
			v.reworded++
		}
		p.slots[i].show(e.label, e.mark, e.does.verb != verbNone)
		p.slots[i].tick(e.ticked)
		p.slots[i].position = at
		commands[at] = e.does
		at.line++
	}
	for _, s := range p.slots[len(entries):] {
		s.hide()
	}
	return at.line
}

func (v *view) newSlot(parent item) *slot { return v.slotOf(v.surface.add(parent)) }

func (v *view) slotOf(added item) *slot {
	s := &slot{item: added, enabled: true, visible: true, position: nowhere}
	// systray 1.12.2 drops a click that nobody is waiting for.
	go func(clicked <-chan struct{}) {
		for {
			select {
			case <-clicked:
			case <-v.done:
				return
			}
			select {
			case v.clicks <- click{slot: s, at: time.Now()}:
			case <-v.done:
			}
		}
	}(s.item.clicked())
	return s
}

func (v *view) meaning(c click) command {
	if c.slot.visible {
		return v.guard.resolve(c.slot.position, c.at)
	}
	return command{}
}

func (s *slot) show(label string, mark agent.State, enabled bool) {
	if !s.visible {
		s.item.setVisible(true)
	}
	if s.label != label || s.mark != mark {
		s.item.setText(label, mark)
	}
	if s.enabled != enabled {
		s.item.setEnabled(enabled)
	}
	s.visible = true
	s.label = label
	s.mark = mark
	s.enabled = enabled
}

func (s *slot) tick(ticked bool) {
	if s.ticked != ticked {
		s.item.setTicked(ticked)
		s.ticked = ticked
	}
}

func (s *slot) hide() {
	if s.visible {
		s.item.setVisible(false)
		s.visible = false
	}
}
