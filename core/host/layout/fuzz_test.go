package layout

import (
	"testing"
)

func FuzzParse(f *testing.F) {
	f.Add("80x24,0,0,1", uint8(0))
	f.Add("80x24,0,0{40x24,0,0,1,39x24,41,0[39x12,41,0,2,39x11,41,13,3]}", uint8(2))
	f.Add("5x3,0,0[5x1,0,0{1x1,0,0,1x1,2,0,1x1,4,0},5x1,0,2]", uint8(1))
	f.Fuzz(func(t *testing.T, body string, more uint8) {
		panes := make([]int, int(more)+1)
		for i := range panes {
			panes[i] = i
		}
		l, err := Parse(checksum(body)+","+body, panes)
		if err != nil {
			return
		}
		// With its borders, each pane takes its own part of the window, and together they fill it.
		size := l.Size()
		area := 0
		for _, pane := range panes {
			r := l.Rect(pane)
			area += (r.Size[0] + 1) * (r.Size[1] + 1)
			if min(r.Size[0], r.Size[1]) < 1 || r.End(Across) > size[0] || r.End(Down) > size[1] {
				t.Fatalf("pane %d of %s", pane, l)
			}
		}
		if again, err := Parse(l.String(), panes); err != nil || again.String() != l.String() || area != (size[0]+1)*(size[1]+1) {
			t.Errorf("%s has area %d, and is read back as %v, %v", l, area, again, err)
		}
	})
}
