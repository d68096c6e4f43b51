package grid

import (
	"regexp"
	"strings"
	"testing"
	"unicode"
	"unicode/utf8"
	"unsafe"
)

func draw(columns, rows int, output string) *Grid {
	g := New(columns, rows)
	_, _ = g.Write([]byte(output))
	return g
}

var drawings = []struct {
	name, output, want string
	column, row        int
}{
	{"wraps only when more follows", "12345678\r\nab", "12345678\nab\n", 2, 1},
	{"wraps and scrolls", "1\r\n2\r\n3\r\n123456789", "2\n3\n12345678\n9\n", 1, 3},
	{"no wrap", "\x1b[?7l123456789", "12345679\n", 7, 0},
	{"a title with 0x9C inside a character", "\x1b]0;✳ Claude Code\a❯ ", "❯\n", 2, 0},
	{"a link", "\x1b]8;;http://x/Über\x1b\\go\x1b]8;;\x1b\\", "go\n", 2, 0},
	{"other strings", "\x1b_é✳x\x1b\\\x1bPq✳x\x1b\\a", "a\n", 1, 0},
	{"queries", "\x1b[c\x1b[6n\x1b[?u\x1b[>q\x1b]11;?\aa", "a\n", 1, 0},
	{"keyboard protocols are no cursor moves", "ab\x1b[>1u\x1b[<uc", "abc\n", 3, 0},
	{"a wide character at the edge moves down whole", "1234567日x", "1234567\n日x\n", 3, 1},
	{"overwriting half of a wide character", "日本\x1b[2Gx", " x本\n", 2, 0},
	{"deleting half of a wide character", "日本\x1b[1G\x1b[P", " 本\n", 0, 0},
	{"pushing half of a wide character out", "123456日\r\x1b[@", " 123456\n", 0, 0},
	{"combining marks", "e\u0301x", "e\u0301x\n", 2, 0},
	{"a joined emoji", "👨‍👩‍👧x", "👨‍👩‍👧x\n", 3, 0},
	{"flags", "🇩🇪🇫🇷x", "🇩🇪🇫🇷x\n", 5, 0},
	{"a variation selector widens", "❤️x", "❤️x\n", 3, 0},
	{"a broken character spares the next escape", "\xe2\x9c\x1b[4Gx\x9b", "\ufffd  x\ufffd\n", 5, 0},
	{"controls and overrides", "a\u009b\u202e\a\x7fb", "ab\n", 2, 0},
	{"insert mode", "abc\r\x1b[4hX\x1b[4lY", "XYbc\n", 2, 0},
	{"the alternate screen", "main\x1b[?1049h\x1b[Halt", "alt\n", 3, 0},
	{"back from it", "main\x1b[?1049h\x1b[3Halt\x1b[?1049l!", "main!\n", 5, 0},
	{"a scroll region", "1\r\n2\r\n3\r\n4\x1b[2;3r\x1b[3H\nx", "1\n3\nx\n4\n", 1, 2},
	{"a region taller than the screen", "1\x1b[1;40r\x1b[H\x1bM", "\n1\n", 0, 0},
	{"origin mode", "\x1b[2;3r\x1b[?6h\x1b[9;2Hx", "\n\n x\n", 2, 2},
	{"rows in and out", "1\r\n2\r\n3\x1b[H\x1b[2M\x1b[L", "\n3\n", 0, 0},
	{"erasing", "abcd\r\nefgh\r\nijkl\x1b[2;2H\x1b[1J\x1b[4G\x1b[J", "\n  g\n", 3, 1},
	{"line drawing", "\x1b(0lqk\x1b(Bq", "┌─┐q\n", 4, 0},
	{"repeats end with the row", "a\x1b[99999999999999999999b", "aaaaaaaa\n", 7, 0},
	{"tabs", "\x1b[4G\x1bH\ra\tb\tc", "a  b   c\n", 7, 0},
	{"a reset", "\x1b[?1049h\x1b[4habc\x1bcx", "x\n", 1, 0},
}

func TestDrawing(t *testing.T) {
	for _, d := range drawings {
		t.Run(d.name, func(t *testing.T) {
			g := draw(8, 4, d.output)
			if column, row := g.Cursor(); g.Text() != d.want || column != d.column || row != d.row {
				t.Errorf("got %q at %d,%d; want %q at %d,%d", g.Text(), column, row, d.want, d.column, d.row)
			}
		})
	}
}

func TestStyles(t *testing.T) {
	for output, want := range map[string]string{
		"\x1b[1;31ma\x1b[22mb\x1b[mc":         "\x1b[0;1;31ma\x1b[0;31mb\x1b[0mc\n",
		"\x1b[38;5;200;48;2;1;2;3;4ma":        "\x1b[0;4;38;5;200;48;2;1;2;3ma\x1b[0m\n",
		"\x1b[38:2::1:2:3;4:3ma\x1b[4:0;39mb": "\x1b[0;4;38;2;1;2;3ma\x1b[0mb\n",
		"\x1b[58;2;1;3;7;92;103ma":            "\x1b[0;92;103ma\x1b[0m\n",
		"\x1b[>4;2ma\x1b[38mb\x1b[38;2;1mc":   "abc\n",
		"\x1b[44m\x1b[K":                      "\x1b[0;44m    \x1b[0m\n",
		"\x1b[2ma\r\nb \x1b[7m \r":            "\x1b[0;2ma\x1b[0m\n\x1b[0;2mb \x1b[0;2;7m \x1b[0m\n",
	} {
		if got := draw(4, 2, output).Styled(); got != want {
			t.Errorf("%q: got %q, want %q", output, got, want)
		}
	}
}

func TestCaptureKeepsOnlyTextAndStyle(t *testing.T) {
	capture := "\x1b[32mgreen \x1b]8;;http://x\x1b\\link\x1b]8;;\x1b\\\nstill\x1b[39m\t\x0eq\x0f\x1b]52;c;aGk=\a\x1b[?1000h\n\n"
	want := "\x1b[0;32mgreen link\x1b[0m\n\x1b[0;32mstill\x1b[0m   ─\n"
	if got := FromCapture(capture).Styled(); got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestMemoryIsBounded(t *testing.T) {
	if size := unsafe.Sizeof(Cell{}); size != 16 {
		t.Errorf("a cell has %d bytes", size)
	}
	if text := draw(4, 1, "e"+strings.Repeat("\u0301", 10000)).Text(); len(text) > maxClusterBytes+1 {
		t.Errorf("one cell holds %d bytes", len(text))
	}
	if g := New(1<<30, -1); g.columns != maxSide || len(g.rows) != 1 {
		t.Errorf("the size is %dx%d", g.columns, len(g.rows))
	}
}

func FuzzWrite(f *testing.F) {
	for _, d := range drawings {
		f.Add(d.output, uint8(7), uint8(3))
		f.Add(d.output, uint8(0), uint8(0))
	}
	styling := regexp.MustCompile("\x1b\\[[0-9;]+m")
	f.Fuzz(func(t *testing.T, output string, width, height uint8) {
		columns, rows := int(width%20)+1, int(height%6)+1
		g := draw(columns, rows, output)
		bytewise := New(columns, rows)
		for i := range len(output) {
			_, _ = bytewise.Write([]byte{output[i]})
		}
		if g.Styled() != bytewise.Styled() {
			t.Errorf("cutting the output changed %q to %q", g.Styled(), bytewise.Styled())
		}
		for _, styled := range []string{g.Styled(), FromCapture(output).Styled()} {
			text := styling.ReplaceAllString(styled, "")
			if !utf8.ValidString(text) || strings.ContainsFunc(text, func(r rune) bool { return r != '\n' && unicode.IsControl(r) }) {
				t.Errorf("more than text and style: %q", styled)
			}
		}
		if column, row := g.Cursor(); column < 0 || column >= columns || row < 0 || row >= rows {
			t.Errorf("the cursor is at %d,%d", column, row)
		}
		for _, r := range g.rows {
			line := r.Cells
			for x, c := range line {
				if c.Char == SecondHalf && (x == 0 || line[x-1].Char <= Blank) {
					t.Errorf("half a character in column %d of %v", x, line)
				}
			}
		}
	})
}

func BenchmarkWrite(b *testing.B) {
	for name, line := range map[string]string{
		"short":    "1234567\r\n",
		"coloured": strings.Repeat("\x1b[38;5;99mcoloured \x1b[m", 20) + "\r\n",
		"unicode":  strings.Repeat("─日本", 30) + "\r\n",
	} {
		b.Run(name, func(b *testing.B) {
			g := hosted(200, 50, 2000, "")
			output := []byte(strings.Repeat(line, 100))
			b.SetBytes(int64(len(output)))
			for b.Loop() {
				_, _ = g.Write(output)
			}
		})
	}
}
