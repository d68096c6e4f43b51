package layout

import (
	"flag"
	"slices"
	"testing"

	"pgregory.net/rapid"
)

// Every run tries the same cases; -rapid.seed picks others.
func init() { _ = flag.Set("rapid.seed", "1") }

// Parse takes only cells that are not empty and that add up, so reading a layout back checks all of it.
func TestPanesAlwaysTileTheWindow(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		number := func(least, most int) int { return rapid.IntRange(least, most).Draw(t, "number") }
		pair := func() Pair { return Pair{number(1, 40), number(1, 40)} }
		l := New(0, pair())
		panes := []int{0}
		for id := 1; id < 40; id++ {
			switch pane, a := panes[number(0, len(panes)-1)], Axis(number(0, 1)); number(0, 8) {
			case 0, 1, 2:
				if l.Split(pane, id, Split{a, number(-5, 30), number(0, 1) == 1, number(0, 2) == 2}) == nil {
					panes = append(panes, id)
				}
			case 3:
				l.Remove(pane)
			case 4:
				l.Resize(pair())
			case 5:
				l.Push(pane, a, number(-30, 30))
			case 6:
				l.Spread(pane)
			case 7:
				l.Drag(pair(), pair())
			case 8:
				l = Preset(Presets()[number(0, 6)], panes, pair(), PresetOptions{pair(), pair(), number(0, 3)})
			}
			panes = panes[:0]
			for c := range l.root.leaves() {
				panes = append(panes, c.pane)
			}
			if again, err := Parse(l.String(), slices.Clone(panes)); err != nil || again.String() != l.String() {
				t.Fatalf("%s does not read back: %v", l, err)
			}
		}
	})
}

func TestAFullSplitSqueezesNoPaneToNothing(t *testing.T) {
	l := New(0, Pair{5, 10})
	for id, s := range []struct {
		pane int
		Split
	}{{0, Split{Axis: Across, Size: 1}}, {0, Split{Axis: Down, Size: -1}}, {0, Split{Axis: Across, Size: -1}}, {0, Split{Axis: Down, Size: 1, Full: true}}} {
		_ = l.Split(s.pane, id+1, s.Split)
	}
	for c := range l.root.leaves() {
		if c.Size[Across] < 1 {
			t.Errorf("pane %d has no width in %s", c.pane, l)
		}
	}
}
