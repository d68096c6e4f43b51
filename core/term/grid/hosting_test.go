package grid

import (
	"fmt"
	"math/rand/v2"
	"reflect"
	"strings"
	"testing"
)

func hosted(columns, rows, history int, output string) *Grid {
	g := New(columns, rows)
	g.SetHistoryLimit(history)
	fmt.Fprint(g, output)
	return g
}

func everything(g *Grid, join bool) string {
	return g.Capture(Capture{First: -g.History(), Last: maxSide, Styled: true, Join: join})
}

func TestScrollback(t *testing.T) {
	for output, want := range map[string]string{
		"1\r\n2\r\n3\r\n4\r\n5\r\n6\r\n7":          "3\n4\n5\n6\n7\n",
		"\x1b[31m日e\u0301\x1b[mx\r\n\n\n":          "\x1b[0;31m日e\u0301\x1b[0mx\n\n\n\n",
		"123456\r\n\n":                             "123456\n\n\n",
		"123日\r\n\n":                               "123日\n\n\n",
		"1\r\n2\r\n3\r\n4\x1b[3J":                  "2\n3\n4\n",
		"1\x1b[?1049h\n\n\n\n\x1b[?1049l":          "1\n\n\n",
		"1\r\n2\r\n3\x1b[1;2r\x1b[2H\n":            "1\n2\n\n3\n",
		"1\r\n2\r\n3\x1b[2;3r\x1b[3H\n":            "1\n3\n\n",
		"1\r\n2\x1b[H\x1b[M":                       "2\n\n\n",
		"123456\x1b[1;3H\x1b[K":                    "12\n56\n\n",
		"\x1bkname\x1b\\a\x1b]2;cut\x18\x1b]1;\ab": "ab\n\n\n",
	} {
		if got := everything(hosted(4, 3, 2, output), true); got != want {
			t.Errorf("%q: got %q, want %q", output, got, want)
		}
	}
}

func TestResizing(t *testing.T) {
	for _, c := range []struct {
		name, output         string
		columns, rows        int
		want                 string
		history, column, row int
	}{
		{"narrower", "abcdef\r\n$ ", 3, 3, "abc\ndef\n$\n", 0, 2, 2},
		{"wider", "abcdefgh\r\n$ ", 9, 3, "abcdefgh\n$\n", 0, 2, 1},
		{"shorter loses empty rows first", "a\r\nb", 6, 2, "a\nb\n", 0, 1, 1},
		{"shorter scrolls", "a\r\nb\r\nc", 6, 1, "c\n", 2, 1, 0},
		{"taller takes back", "a\r\nb\r\nc\r\nd\r\ne", 6, 4, "b\nc\nd\ne\n", 1, 1, 3},
		{"a cleared screen stays clear", "a\r\nb\r\nc\r\nd\x1b[H\x1b[2J$", 7, 3, "$\n", 1, 1, 0},
		{"wide characters stay whole", "a日本", 4, 3, "a日\n本\n", 0, 2, 1},
		{"the alternate screen is cut", "\x1b[?1049ha日本", 4, 3, "a日\n", 0, 3, 0},
	} {
		g := hosted(6, 3, 10, c.output)
		g.Resize(c.columns, c.rows)
		if column, row := g.Cursor(); g.Text() != c.want || g.History() != c.history || column != c.column || row != c.row {
			t.Errorf("%s: got %q under %d lines, at %d,%d", c.name, g.Text(), g.History(), column, row)
		}
	}
}

func TestResizingLosesNoTextAndKeepsTheCursorAtItsEnd(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	pieces := []string{"a", "word ", "日本", "e\u0301", "\r\n", "\x1b[32m", "\x1b[m", "👍🏽"}
	for range 300 {
		resized := hosted(10, 4, 1000, "")
		output := ""
		for range 40 {
			piece := pieces[random.IntN(len(pieces))]
			output += piece
			switch random.IntN(8) {
			case 0:
				resized.Resize(2+random.IntN(12), 1+random.IntN(6))
			case 1:
				fmt.Fprint(resized, piece, "\r\n\x1b[?1049hother")
				output += "\r\n"
				piece = ""
				resized.Resize(2+random.IntN(12), 1+random.IntN(6))
				fmt.Fprint(resized, "\x1b[?1049l")
			}
			fmt.Fprint(resized, piece)
		}
		text := func(g *Grid) string {
			return strings.TrimRight(g.Capture(Capture{First: -1000, Last: 100, Join: true}), "\n")
		}
		if got, want := text(resized), text(hosted(10, 4, 1000, output)); got != want {
			t.Fatalf("got %q, want %q", got, want)
		}
	}
}

func TestModes(t *testing.T) {
	for output, want := range map[string]Modes{
		"\x1b[?1;1004;2004;1002;1006h\x1b=": {CursorKeys: true, Keypad: true, Focus: true, Paste: true, Mouse: Drags, MouseSGR: true},
		"\x1b[?1003h\x1b[?1000l":            {},
		"\x1b[?25l\x1b[5 q\x1b[?2026h":      {HideCursor: true, CursorShape: 5, Synchronized: true},
		"\x1b[>4;2m\x1b[>1u\x1b[>31u":       {OtherKeys: 2, Kitty: 13},
		"\x1b[>4;2m\x1b[>4m":                {},
		"\x1b[>1u\x1b[>8u\x1b[<u\x1b[=4;2u": {Kitty: 5},
		"\x1b[>1u\x1b[<99u":                 {},
		"\x1b[>1u\x1b[?1049h":               {Alternate: true},
		"\x1b[?1049h\x1b[>1u\x1b[?1049l":    {},
		"\x1b[?2004h\x1b[>1u\x1bc":          {},
	} {
		if got := draw(4, 2, output).Modes(); got != want {
			t.Errorf("%q: got %+v", output, got)
		}
	}
}

func TestAnswers(t *testing.T) {
	for query, want := range map[string]string{
		"\x1b[c":                          "\x1b[?62;22c",
		"\nab\x1b[6n\x1b[?6n\x1b[5n":      "\x1b[2;3R\x1b[?2;3R\x1b[0n",
		"\x1b[>q\x1b[18t":                 "\x1bP>|perch\x1b\\\x1b[8;2;4t",
		"\x1b[>5u\x1b[?u":                 "\x1b[?5u",
		"\x1b[?2026$p\x1b[?25$p\x1b[99$p": "\x1b[?2026;2$y\x1b[?25;1$y\x1b[99;0$y",
		"\x1b]10;?\a\x1b]11;?\x1b\\":      "\x1b]11;rgb:00/11/22\x1b\\",
		"\x1b]2;t\a\x1b[21t\x1b]52;c;?\a": "",
	} {
		g := New(4, 2)
		g.SetColors(Colors{Background: "rgb:00/11/22"})
		fmt.Fprint(g, query)
		if string(g.effects.Answers) != want {
			t.Errorf("%q: got %q, want %q", query, g.effects.Answers, want)
		}
	}
	if n := len(draw(4, 2, strings.Repeat("\x1b[c", 10000)).TakeEffects().Answers); n > maxAnswers+100 {
		t.Errorf("%d bytes of answers piled up", n)
	}
}

func TestTitleBellAndClipboard(t *testing.T) {
	g := draw(4, 2, "\x1b]0;✳ a;b\u009b\a\x1b[22t\x1b]2;other\a\x1b[23t\x1b]52;c;aGk=\a")
	if got := g.TakeEffects(); g.Title() != "✳ a;b" || !reflect.DeepEqual(got, Effects{Copied: "hi"}) {
		t.Errorf("the title is %q, with %+v", g.Title(), got)
	}
	fmt.Fprint(g, "\a")
	if !reflect.DeepEqual(g.TakeEffects(), Effects{Bell: true}) {
		t.Error("no bell, or more than one effect")
	}
}

func TestLinksOutlastAFullTable(t *testing.T) {
	g := hosted(8, 2, 5, "")
	for i := range maxTexts + 2 {
		fmt.Fprintf(g, "\r\n\x1b]8;;file:///%d\ae\u0301\x1b[m\x1b]8;;\a", i)
	}
	for y := -5; y < 2; y++ {
		c := g.Line(y).Cells[0]
		if link, want := g.table.Link(c.Style), fmt.Sprint(";file:///", maxTexts+y); link != want || string(g.table.AppendText(nil, c)) != "e\u0301" {
			t.Errorf("line %d links to %q, not %q", y, link, want)
		}
	}
}

func TestASnapshotStandsStill(t *testing.T) {
	g := hosted(4, 2, 3, "1\r\n2\r\n3\r\n4\r\n5\r\ne\u0301")
	want := everything(g, false)
	snapshot := g.Snapshot()
	fmt.Fprint(g, "\r\na\r\nb\r\nc\r\nd")
	if everything(snapshot, false) != want {
		t.Errorf("got %q, want %q", everything(snapshot, false), want)
	}
}

func FuzzResize(f *testing.F) {
	for _, d := range drawings {
		f.Add(d.output, []byte{7, 3, 0, 0, 2, 5, 19, 1})
	}
	f.Fuzz(func(t *testing.T, output string, sizes []byte) {
		g := hosted(8, 4, 6, output)
		for i := 0; i+1 < min(len(sizes), 16); i += 2 {
			columns, rows := int(sizes[i]%20)+1, int(sizes[i+1]%6)+1
			g.Resize(columns, rows)
			fmt.Fprint(g, output)
			if g.x < 0 || g.x > columns || g.y < 0 || g.y >= rows || g.History() > 6 {
				t.Fatalf("the cursor is at %d,%d of %dx%d, under %d lines", g.x, g.y, columns, rows, g.History())
			}
			for _, r := range g.rows {
				for x, c := range r.Cells {
					if x >= r.used && c != (Cell{}) || c.Char == SecondHalf && (x == 0 || r.Cells[x-1].Char <= Blank) {
						t.Fatalf("column %d of %+v", x, r)
					}
				}
			}
			everything(g, true)
		}
	})
}
