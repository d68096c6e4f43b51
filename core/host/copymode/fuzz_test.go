package copymode

import (
	"strings"
	"testing"
	"unicode/utf8"

	"perch/core/term/frame"
	"perch/core/term/grid"
)

// Commands are lines, over whatever a program printed. The cursor stays in sight, and what is copied is text.
func FuzzCommands(f *testing.F) {
	const printed = "one (two [three])\r\n\r\n日本語 e\u0301 and a line that wraps\r\n  four\r\nfive\r\nsix"
	for _, commands := range []string{
		"history-top\nbegin-selection\nnext-word-end\nnext-matching-bracket\nrectangle-toggle\npage-down\ncopy-pipe -C cat",
		"search-backward [本e]\nsearch-again\nselect-word\nother-end\njump-to-forward a\njump-reverse\ncopy-selection",
		"set-mark\ngoto-line 3\nprevious-paragraph\nselect-line\nsearch-forward-incremental =f\njump-to-mark\nprevious-space\ncopy-end-of-line",
	} {
		f.Add(printed, commands, uint8(9), true)
	}
	f.Fuzz(func(t *testing.T, printed, commands string, columns uint8, vi bool) {
		pane := grid.New(1+int(columns%40), 4)
		pane.SetHistoryLimit(50)
		_, _ = pane.Write([]byte(printed))
		m := New(pane, Options{Vi: vi, WordSeparators: "()[]", WrapSearch: true})
		for command := range strings.Lines(commands) {
			result, _ := m.Do(1+len(command)%2, strings.Fields(command)...)
			if !utf8.ValidString(result.Text) || strings.Contains(result.Text, "\x1b") {
				t.Fatalf("%q copies %q", command, result.Text)
			}
			if cursor := m.Draw(frame.New(m.columns, m.rows), frame.Rect{Width: m.columns, Height: m.rows}, Styles{}); !cursor.Visible || m.top > 0 || m.top < m.first {
				t.Fatalf("after %q the cursor is at %v, with line %d on top", command, m.cursor, m.top)
			}
		}
	})
}
