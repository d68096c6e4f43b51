package copymode

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"perch/core/term/frame"
	"perch/core/term/grid"
)

// tests/multiplexers compares movement and copied text with tmux's. These cover the rest.

func enter(options Options) *Mode {
	pane := grid.New(12, 3)
	pane.SetHistoryLimit(10)
	fmt.Fprint(pane, "one (two)\r\n日本 three four\r\nfive two\r\n$ ")
	options.WrapSearch = true
	options.WordSeparators = "()"
	return New(pane, options)
}

func run(t *testing.T, m *Mode, script string) (last Result) {
	t.Helper()
	for step := range strings.SplitSeq(script, ",") {
		var err error
		last, err = m.Do(1, strings.Fields(step)...)
		if err != nil {
			t.Fatal(err)
		}
	}
	return last
}

func TestResults(t *testing.T) {
	const word = "search-backward five,select-word,"
	for script, want := range map[string]Result{
		word + "copy-pipe-and-cancel -C cat pre":                                    {Exit: true, Text: "five", NoClipboard: true, Pipe: true, Command: "cat", Prefix: "pre"},
		word + "append-selection":                                                   {Text: "five", Append: true},
		word + "pipe-no-clear cat,copy-selection -P":                                {Text: "five", NoBuffer: true},
		word + "stop-selection,history-top,copy-selection":                          {Text: "five"},
		word + "next-word,cursor-right,copy-selection":                              {Text: "five two"},
		word + "clear-selection,copy-selection":                                     {},
		"search-backward -- ree.f,copy-selection":                                   {Text: "ree f"},
		"search-backward fo.r,copy-selection":                                       {Text: "four"},
		"search-backward (t,copy-selection":                                         {Text: "(t"},
		"search-backward 本,set-mark,history-top,jump-to-mark,copy-end-of-line":      {Text: "本 three four"},
		"search-backward-incremental =t,search-backward-incremental =tw,copy-line":  {Text: "five two"},
		"search-backward-incremental =tw,search-backward-incremental -tw,copy-line": {Text: "one (two)"},
		"page-up,scroll-down-and-cancel,scroll-down-and-cancel":                     {Exit: true},
		"page-up,page-down":                                                         {},
	} {
		if got := run(t, enter(Options{}), script); got != want {
			t.Errorf("%s: got %+v", script, got)
		}
	}
	if _, err := enter(Options{}).Do(1, "next-prompt"); err == nil || !strings.Contains(err.Error(), "next-prompt") {
		t.Errorf("a missing command gave %v", err)
	}
}

func TestScrollingToTheBottomExitsOnlyWithNoSelection(t *testing.T) {
	for script, want := range map[string]bool{"scroll-up,scroll-down": true, "scroll-up,begin-selection,scroll-down": false} {
		if got := run(t, enter(Options{ExitAtBottom: true}), script).Exit; got != want {
			t.Errorf("%s: got %v", script, got)
		}
	}
}

func shown(m *Mode) string {
	f := frame.New(m.columns, m.rows)
	terminal := grid.New(m.columns, m.rows)
	f.Cursor = m.Draw(f, frame.Rect{Width: m.columns, Height: m.rows}, Styles{Selection: "\x1b[7m", Match: "\x1b[4m", CurrentMatch: "\x1b[1m"})
	_, _ = terminal.Write(new(frame.Painter).Paint(f))
	return strings.NewReplacer("\x1b[0;", "<", "\x1b[0m", ">").Replace(terminal.Styled()) + fmt.Sprint(terminal.Cursor())
}

func TestDrawing(t *testing.T) {
	m := enter(Options{Vi: true})
	run(t, m, "scroll-up,search-backward f[a-z]+")
	if shown(m) != "日本 th[1/2]\n<4mour>\n<1mfive> two\n0 2" {
		t.Errorf("a search shows %q", shown(m))
	}
	m = enter(Options{HidePosition: true})
	m.Point(2, 1)
	run(t, m, "begin-selection")
	m.Drag(2, 0)
	if shown(m) != "日<7m本 three f>\n<7mour         >\n<7mfi>ve two\n2 0" {
		t.Errorf("a drag to the top shows %q", shown(m))
	}
	m.Resize(20, 2)
	if shown(m) != "日本 three four\nfive two\n2 0" {
		t.Errorf("a resize shows %q", shown(m))
	}
}

func TestNoCommandTakesTheCursorOutOfView(t *testing.T) {
	commands := strings.Split("cursor-up,cursor-down,cursor-left,cursor-right,page-up,halfpage-down,scroll-up,scroll-top,scroll-bottom,next-word-end,"+
		"previous-word,next-paragraph,next-matching-bracket,previous-matching-bracket,jump-to-forward o,jump-again,jump-reverse,search-forward o*,"+
		"search-backward 本,search-again,search-reverse,search-forward-incremental =f,begin-selection,select-word,select-line,other-end,rectangle-toggle,"+
		"copy-selection,copy-line,set-mark,jump-to-mark,goto-line 99,refresh-from-pane,end-of-line,back-to-indentation,cursor-centre-vertical", ",")
	random := rand.New(rand.NewPCG(1, 2))
	for i := range 200 {
		m := enter(Options{Vi: i%2 == 0})
		for range 30 {
			command := commands[random.IntN(len(commands))]
			switch random.IntN(20) {
			case 0:
				m.Resize(1+random.IntN(14), 1+random.IntN(6))
			case 1:
				m.Drag(random.IntN(20)-3, random.IntN(10)-3)
			}
			if _, err := m.Do(random.IntN(3), strings.Fields(command)...); err != nil {
				t.Fatal(err)
			}
			if cursor := m.Draw(frame.New(m.columns, m.rows), frame.Rect{Width: m.columns, Height: m.rows}, Styles{}); !cursor.Visible || m.top > 0 || m.top < m.first {
				t.Fatalf("after %s the cursor is at %v, with line %d on top", command, m.cursor, m.top)
			}
		}
	}
}
