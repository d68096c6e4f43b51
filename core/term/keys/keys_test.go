package keys

import (
	"fmt"
	"reflect"
	"strings"
	"testing"

	"github.com/charmbracelet/x/ansi"

	"perch/core/term/grid"
)

func decode(pieces ...string) []Event {
	var d Decoder
	var events []Event
	for _, piece := range pieces {
		events = append(events, d.Feed([]byte(piece))...)
	}
	return append(events, d.Flush()...)
}

var inputs = map[string]string{
	"a 日\r\t\x7f":                                   "[a Space 日 Enter Tab BSpace]",
	"\x00\x02\b\n\x1c\x1f":                          `[C-Space C-b C-h C-j C-\ C-_]`,
	"\x1b":                                          "[Escape]",
	"\x1b\x1b":                                      "[M-Escape]",
	"\x1bx\x1b\x02\x1b\r\x1bé\x1b[":                 "[M-x C-M-b M-Enter M-é M-[]",
	"\x1b]a\x1bO":                                   "[M-] a M-O]",
	"\x1b[A\x1bOB\x1b[1;5D\x1b\x1b[C\x1b[Z":         "[Up Down C-Left M-Right BTab]",
	"\x1b[1~\x1b[8~\x1b[3;2~\x1b[5~\x1bOM":          "[Home End S-DC PPage Enter]",
	"\x1bOP\x1b[13~\x1b[24;3~\x1b[[E\x1bO2Q":        "[F1 F3 M-F12 F5 S-F2]",
	"\x1b[13;2u\x1b[27;2;13~\x1b[27u\x1b[9;2u":      "[S-Enter S-Enter Escape BTab]",
	"\x1b[98;5u\x1b[27;5;98~\x1b[98;69u":            "[C-b C-b C-b]",
	"\x1b[97:65;6u\x1b[27;6;65~":                    "[C-S-a C-S-a]",
	"\x1b[27;2;65~\x1b[27;2;37~\x1b[53:37;4u":       "[A % M-%]",
	"\x1b[1089::99;5u\x1b[57414u\x1b[57441u":        "[C-c Enter]",
	"\x1b[97;1:3u\x1b[?62c\x1b[99999999999u":        "[]",
	"\xff\xe2a":                                     "[0xff 0xe2 a]",
	"\x1b[I\x1b[O\x1b\x1b[I":                        "[true false Escape true]",
	"\x1b[200~a\x1b[A\x02\x1b[201~b":                "[a\x1b[A\x02 b]",
	"\x1b[<0;1;1M\x1b[<32;2;1M\x1b[<0;2;1m":         "[MouseDown1 MouseDrag1 MouseUp1]",
	"\x1b[<80;1;1M\x1b[<35;1;1M\x1b[M\"!!\x1b[M#!!": "[C-WheelUp MouseMove MouseDown3 MouseUp3]",
	"\x1b]10;rgb:1/2/3\a\x1b]11;rgb:a/b/c\x1b\\":    "[{rgb:1/2/3 } {rgb:1/2/3 rgb:a/b/c}]",
}

func TestDecoding(t *testing.T) {
	for input, want := range inputs {
		if got := fmt.Sprint(decode(input)); got != want {
			t.Errorf("%q: got %q, want %q", input, got, want)
		}
	}
}

func TestASlowSequenceIsNotTakenForKeys(t *testing.T) {
	var d Decoder
	events := append(d.Feed([]byte("\x1b[<0;1")), d.Flush()...)
	events = append(events, d.Feed([]byte("0;5M"))...)
	if want := []Event{Mouse{X: 9, Y: 4, Button: ansi.MouseLeft}}; !reflect.DeepEqual(events, want) || d.Pending() {
		t.Errorf("got %v", events)
	}
}

func TestALongPasteComesInPieces(t *testing.T) {
	text := strings.Repeat("日本語", 300_000)
	var got strings.Builder
	events := decode("\x1b[200~", text[:maxPaste+100], text[maxPaste+100:], "\x1b[201~")
	for _, event := range events {
		got.WriteString(strings.ToValidUTF8(string(event.(Paste)), "?"))
	}
	if got.String() != text || len(events) < 2 {
		t.Errorf("%d bytes of %d came, in %d pieces", got.Len(), len(text), len(events))
	}
}

func TestNames(t *testing.T) {
	for name, want := range map[string]string{
		"^B": "C-b", "c-B": "C-b", "M-C-x": "C-M-x", "S-a": "A", "M--": "M--", "^": "^", "pgup": "PPage", "Delete": "DC", "S-Tab": "BTab",
		"f12": "F12", "KP7": "KP7", "KPEnter": "KPEnter", "C-Space": "C-Space", " ": "Space", "é": "é",
		"": "", "F13": "", "F": "F", "X-a": "", "C-": "", "hello": "", "\xff": "", "12": "",
	} {
		if key, ok := Parse(name); ok != (want != "") || ok && key.String() != want {
			t.Errorf("%q: got %q, %v; want %q", name, key, ok, want)
		}
	}
}

func TestEncodingKeys(t *testing.T) {
	modes := [...]grid.Modes{{}, {CursorKeys: true, Keypad: true, OtherKeys: 1}, {OtherKeys: 2}, {Kitty: 5, OtherKeys: 2}}
	for name, wants := range map[string][len(modes)]string{
		"A":       {"A", "A", "A", "A"},
		"Enter":   {"\r", "\r", "\r", "\r"},
		"S-Enter": {"\r", "\x1b[27;2;13~", "\x1b[27;2;13~", "\x1b[13;2u"},
		"Escape":  {"\x1b", "\x1b", "\x1b", "\x1b[27u"},
		"C-c":     {"\x03", "\x03", "\x1b[27;5;99~", "\x1b[99;5u"},
		"M-B":     {"\x1bB", "\x1bB", "\x1b[27;4;66~", "\x1b[98:66;4u"},
		"BTab":    {"\x1b[Z", "\x1b[Z", "\x1b[Z", "\x1b[9;2u"},
		"Up":      {"\x1b[A", "\x1bOA", "\x1b[A", "\x1b[A"},
		"C-Left":  {"\x1b[1;5D", "\x1b[1;5D", "\x1b[1;5D", "\x1b[1;5D"},
		"F3":      {"\x1bOR", "\x1bOR", "\x1bOR", "\x1b[13~"},
		"KP1":     {"1", "\x1bOq", "1", "1"},
	} {
		key, _ := Parse(name)
		for i, want := range wants {
			if got := string(key.Encode(modes[i])); got != want {
				t.Errorf("%s in %+v: got %q, want %q", name, modes[i], got, want)
			}
		}
	}
}

func TestEveryKeySurvivesBothProtocolsAndItsName(t *testing.T) {
	codes := []rune{'a', 'z', '1', '%', 'é', Tab, Enter, Escape, Backspace}
	for code := Up; code <= f12; code++ {
		codes = append(codes, code)
	}
	for _, code := range codes {
		for mod := range Super {
			key := press(code, mod)
			for _, modes := range []grid.Modes{{OtherKeys: 2}, {Kitty: 1}, {Kitty: 13}} {
				if got := decode(string(key.Encode(modes))); len(got) != 1 || got[0] != key {
					t.Errorf("%v in %+v came back as %v", key, modes, got)
				}
			}
			if got, _ := Parse(key.String()); got != key {
				t.Errorf("%v was read as %v", key, got)
			}
		}
	}
}

func TestProgramsGetOnlyWhatTheyAskedFor(t *testing.T) {
	drag := Mouse{X: 99, Y: 1, Button: ansi.MouseLeft, Action: Move}
	for _, c := range []struct {
		event Event
		modes grid.Modes
		want  string
	}{
		{Focus(true), grid.Modes{}, ""},
		{Focus(false), grid.Modes{Focus: true}, "\x1b[O"},
		{Paste("a\r"), grid.Modes{}, "a\r"},
		{Paste("a\x1b[201~\r"), grid.Modes{Paste: true}, "\x1b[200~a[201~\r\x1b[201~"},
		{Paste("\x1b\x1b\x1b[201~"), grid.Modes{Paste: true}, "\x1b[200~[201~\x1b[201~"},
		{drag, grid.Modes{Mouse: grid.Clicks}, ""},
		{drag, grid.Modes{Mouse: grid.Drags}, "\x1b[M@\x84\""},
		{drag, grid.Modes{Mouse: grid.Drags, MouseSGR: true}, "\x1b[<32;100;2M"},
		{Mouse{Action: Move}, grid.Modes{Mouse: grid.Drags}, ""},
		{Mouse{Button: ansi.MouseRight, Action: Release}, grid.Modes{Mouse: grid.Clicks}, "\x1b[M#!!"},
	} {
		if got := string(c.event.Encode(c.modes)); got != c.want {
			t.Errorf("%q in %+v: got %q, want %q", c.event, c.modes, got, c.want)
		}
	}
}

func TestRestoreUndoesSetup(t *testing.T) {
	terminal := grid.New(10, 2)
	fmt.Fprint(terminal, "\x1b]2;mine\a$ ", Setup)
	if m := terminal.Modes(); !m.Alternate || !m.Paste || !m.Focus || m.Kitty == 0 || m.OtherKeys != 2 {
		t.Errorf("set up as %+v", m)
	}
	fmt.Fprint(terminal, "\x1b[?1003;1006;2026h\x1b[?25l\x1b[3 q\x1b]2;other\a\x1b]8;;cut", Restore)
	if terminal.Modes() != (grid.Modes{}) || terminal.Text() != "$\n" || terminal.Title() != "mine" {
		t.Errorf("left %q, called %q, in %+v", terminal.Text(), terminal.Title(), terminal.Modes())
	}
}

func FuzzDecoder(f *testing.F) {
	for input := range inputs {
		f.Add(input)
	}
	f.Fuzz(func(t *testing.T, input string) {
		whole := decode(input)
		var bytewise []string
		for i := range len(input) {
			bytewise = append(bytewise, input[i:i+1])
		}
		if cut := decode(bytewise...); !reflect.DeepEqual(whole, cut) {
			t.Errorf("cutting the input changed %q to %q", whole, cut)
		}
		var plain []byte
		for _, event := range whole {
			plain = append(plain, event.Encode(grid.Modes{})...)
			event.Encode(grid.Modes{Kitty: 13, Mouse: grid.Motion, Paste: true})
			_ = fmt.Sprint(event)
		}
		// Only a character that has not all come may be held back.
		if !strings.Contains(input, "\x1b") && (!strings.HasPrefix(input, string(plain)) || len(plain) < len(input)-3) {
			t.Errorf("a program would get %q", plain)
		}
	})
}
