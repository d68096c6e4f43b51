package frame

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"perch/core/term/grid"
)

func drawn(columns, rows int, output string) *grid.Grid {
	g := grid.New(columns, rows)
	g.SetHistoryLimit(10)
	fmt.Fprint(g, output)
	return g
}

func TestComposing(t *testing.T) {
	f := New(10, 4)
	pane := drawn(6, 2, "old\r\n日本語\r\nab")
	f.Fill(Rect{0, 0, 7, 4}, '.', grid.Style{})
	f.Blit(Rect{1, 1, 5, 2}, pane, -1)
	f.CursorFrom(Rect{1, 1, 5, 3}, pane, -1)
	width := f.Text(8, 0, 5, "\x1b[1mx\x1b]52;c;aGk=\a日本")
	f.Text(-1, 3, 9, "日x")
	if want := "....... x\n.old  .\n.日本 .\n x.....\n"; f.String() != want || width != 5 || f.Cursor != (Cursor{X: 3, Y: 3, Visible: true}) {
		t.Errorf("got\n%swith a text of %d columns and %+v", f, width, f.Cursor)
	}
}

func TestOnlyTheChangeIsSent(t *testing.T) {
	var p Painter
	pane := drawn(20, 5, "$ e\u0301")
	paint := func() string {
		f := p.Blank(20, 5)
		area := Rect{0, 0, 20, 5}
		f.Blit(area, pane, 0)
		f.CursorFrom(area, pane, 0)
		return string(p.Paint(f))
	}
	first := paint()
	if again := paint(); again != "" {
		t.Errorf("no change sent %q", again)
	}
	p.Forget()
	if paint() != first {
		t.Error("Forget did not bring a whole frame")
	}
	fmt.Fprint(pane, "x")
	if echo := paint(); echo != "x" {
		t.Errorf("one key sent %q", echo)
	}
}

func TestTrueColourIsKeptOrBroughtNear(t *testing.T) {
	for indexed, want := range map[bool]string{false: "38;2;255;0;0m", true: "38;5;196m"} {
		f := New(2, 1)
		f.Text(0, 0, 2, "\x1b[38;2;255;0;0mx")
		if got := string((&Painter{Indexed: indexed}).Paint(f)); !strings.Contains(got, want) {
			t.Errorf("no %q in %q", want, got)
		}
	}
}

func randomFrame(random *rand.Rand, f *Frame) {
	pieces := strings.Split("a|some words|日本|é|e\u0301|👨‍👩‍👧|🇩🇪|─| |\r\n|\x1b[m|\x1b[1;31m|\x1b[4:3m|\x1b[48;2;1;2;3m|\x1b[7m|\x1b[K|"+
		"\x1b]8;;http://a\a|\x1b]8;id=1;http://b\a|\x1b]8;;\a", "|")
	text := func() (text string) {
		for range random.IntN(12) {
			text += pieces[random.IntN(len(pieces))]
		}
		return text
	}
	for range random.IntN(5) {
		area := Rect{random.IntN(f.columns+2) - 2, random.IntN(f.rows+1) - 1, random.IntN(f.columns + 2), random.IntN(f.rows + 2)}
		switch random.IntN(5) {
		case 0:
			f.Text(area.X, area.Y, area.Width, text())
		case 1:
			f.Fill(area, '─', grid.StyleOf(text()))
		case 2:
			f.Restyle(area.X, area.Y, area.Width, grid.StyleOf(text()))
		default:
			f.Blit(area, drawn(1+random.IntN(14), 3, text()+text()), -random.IntN(2))
		}
	}
	f.Cursor = Cursor{random.IntN(f.columns), random.IntN(f.rows), random.IntN(2) == 0, random.IntN(3)}
	f.Mouse = []grid.Tracking{grid.NoMouse, grid.Drags, grid.Motion}[random.IntN(3)]
	f.Title = fmt.Sprint("✳ ", random.IntN(2))
}

func TestADiffPlayedOnAGridGivesTheFrame(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	terminal := grid.New(12, 4)
	var p Painter
	for range 3000 {
		if random.IntN(50) == 0 {
			terminal.Resize(1+random.IntN(16), 1+random.IntN(5))
			p.Forget()
		}
		f := p.Blank(terminal.Size())
		if old := p.shown; old != nil && old.columns == f.columns && old.rows == f.rows && random.IntN(3) > 0 {
			for y := range old.rows {
				f.put(0, y, f.columns, old.row(y), &old.table)
			}
		}
		randomFrame(random, f)
		diff := p.Paint(f)
		_, _ = terminal.Write(diff)
		for y := range f.rows {
			shown := make(grid.Cells, f.columns)
			copy(shown, terminal.Line(y).Cells)
			for x, want := range f.row(y) {
				if want.Char == grid.Blank && shown[x].Char == ' ' {
					want.Char = ' '
				}
				if !f.table.Same(want, terminal.Table(), shown[x]) {
					t.Fatalf("after %q, cell %d,%d is %v and not %v", diff, x, y, shown[x], want)
				}
			}
		}
		x, y := terminal.Cursor()
		m := terminal.Modes()
		if (Cursor{x, y, !m.HideCursor, m.CursorShape}) != f.Cursor || m.Mouse != f.Mouse || m.Synchronized || terminal.Title() != f.Title {
			t.Fatalf("after %q the cursor is at %d,%d in %+v, not %+v", diff, x, y, m, f.Cursor)
		}
	}
}

func TestReusedFramesFollowEveryChangeToAPane(t *testing.T) {
	pieces := strings.Split("a|text|日|\u0301|\r\n|\r|\x1b[K|\x1b[1K|\x1b[2J|\x1b[P|\x1b[@|\x1b[X|\x1b[L|\x1b[M|\x1b[A|\x1bM|\x1b[41m|\x1b[m|\x1b[?1049h|\x1b[?1049l|\x1bc", "|")
	random := rand.New(rand.NewPCG(1, 2))
	pane := grid.New(8, 4)
	terminal := grid.New(8, 4)
	var p Painter
	for range 5000 {
		piece := pieces[random.IntN(len(pieces))]
		fmt.Fprint(pane, piece)
		f := p.Blank(8, 4)
		covered := random.IntN(4) == 0
		f.Blit(Rect{0, 0, 8, 4}, pane, 0)
		if covered {
			f.Text(1, random.IntN(4), 4, "over")
		}
		_, _ = terminal.Write(p.Paint(f))
		if !covered && terminal.Styled() != pane.Styled() {
			t.Fatalf("after %q the terminal shows %q, not %q", piece, terminal.Styled(), pane.Styled())
		}
	}
}

func BenchmarkEcho(b *testing.B) {
	var p Painter
	pane := drawn(200, 50, strings.Repeat(strings.Repeat("\x1b[32mgreen \x1b[m", 30)+"\r\n", 60))
	area := Rect{0, 0, 200, 49}
	for i := 0; b.Loop(); i++ {
		fmt.Fprint(pane, "\x1b[H", i%10)
		f := p.Blank(200, 50)
		f.Blit(area, pane, 0)
		f.Text(0, 49, 200, "\x1b[42m[0] 0:bash*")
		p.Paint(f)
	}
}
