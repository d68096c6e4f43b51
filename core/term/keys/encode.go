package keys

import (
	"fmt"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/charmbracelet/x/ansi"

	"perch/core/term/grid"
)

type spelling struct {
	number int
	final  byte
}

// spellings are xterm's, for the keys from Up to F12.
var spellings = [...]spelling{
	{1, 'A'}, {1, 'B'}, {1, 'C'}, {1, 'D'}, {1, 'H'}, {1, 'F'}, {2, '~'}, {3, '~'}, {5, '~'}, {6, '~'},
	{1, 'P'}, {1, 'Q'}, {1, 'R'}, {1, 'S'}, {15, '~'}, {17, '~'}, {18, '~'}, {19, '~'}, {20, '~'}, {21, '~'}, {23, '~'}, {24, '~'},
}

// Encode implements Event. A modifier that the program's modes cannot express is dropped, as a plain terminal drops it.
func (k Key) Encode(modes grid.Modes) []byte {
	switch {
	case k.Code >= rawByte:
		return []byte{byte(k.Code - rawByte)}
	case k.Code >= keypad && modes.Keypad && k.Mod == 0:
		return []byte{ansi.ESC, 'O', byte(k.Code-keypad) + 0x40}
	case k.Code >= keypad:
		return Key{k.Code - keypad, k.Mod}.Encode(modes)
	case k.Code >= Up:
		return k.function(modes)
	case modes.Kitty&grid.KittyAllKeys != 0,
		modes.Kitty&grid.KittyDisambiguate != 0 && k.Text() == "" && (k.Mod != 0 || k.Code == Escape):
		return k.kitty(modes.Kitty)
	case k.isOther(modes.OtherKeys):
		code := k.Code
		mod := k.Mod
		if mod&Shift != 0 || unicode.IsUpper(code) {
			code = unicode.ToUpper(code)
			mod |= Shift
		}
		return fmt.Appendf(nil, "\x1b[27;%d;%d~", mod+1, code)
	case k.Mod&Super != 0:
		return nil
	}
	return k.legacy()
}

func (k Key) function(modes grid.Modes) []byte {
	s := spellings[k.Code-Up]
	if s.final == 'R' && modes.Kitty != 0 { // that spelling is also a cursor's position
		s = spelling{13, '~'}
	}
	switch {
	case k.Mod != 0:
		return fmt.Appendf(nil, "\x1b[%d;%d%c", s.number, k.Mod+1, s.final)
	case s.final == '~':
		return fmt.Appendf(nil, "\x1b[%d~", s.number)
	case modes.Kitty == 0 && (k.Code >= F1 || modes.CursorKeys):
		return []byte{ansi.ESC, 'O', s.final}
	}
	return []byte{ansi.ESC, '[', s.final}
}

func (k Key) kitty(flags int) []byte {
	code := unicode.ToLower(k.Code)
	mod := k.Mod
	if code != k.Code {
		mod |= Shift
	}
	b := fmt.Appendf(nil, "\x1b[%d", code)
	if shifted := unicode.ToUpper(code); flags&grid.KittyAlternates != 0 && mod&Shift != 0 && shifted != code {
		b = fmt.Appendf(b, ":%d", shifted)
	}
	if mod != 0 {
		b = fmt.Appendf(b, ";%d", mod+1)
	}
	return append(b, 'u')
}

// isOther reports whether modifyOtherKeys spells the key out: at level 1 only if the old form would lose something.
func (k Key) isOther(level int) bool {
	if level == 0 || k.Mod == 0 || k == (Key{Tab, Shift}) || k == (Key{Space, Shift}) {
		return false
	}
	_, hasControl := control(k.Code)
	return level == 2 || k.Mod&(Shift|Super) != 0 || k.Mod&Ctrl != 0 && !hasControl
}

func (k Key) legacy() []byte {
	var b []byte
	if k.Mod&Alt != 0 {
		b = append(b, ansi.ESC)
	}
	if k.Code == Tab && k.Mod&Shift != 0 {
		return append(b, "\x1b[Z"...)
	}
	if c, ok := control(k.Code); ok && k.Mod&Ctrl != 0 {
		return append(b, c)
	}
	return utf8.AppendRune(b, k.Code)
}

// control returns the byte that a key has always sent with Ctrl.
func control(code rune) (byte, bool) {
	if code >= '@' && code <= '~' {
		return byte(code) & 0x1f, true
	}
	if i := slices.Index([]rune(" 2345678/-?\x7f"), code); i >= 0 {
		return "\x00\x00\x1b\x1c\x1d\x1e\x1f\x7f\x1f\x1f\x7f\b"[i], true
	}
	return 0, false
}

// Encode implements Event. Text cannot end its own paste early, and so have the rest taken for keys.
func (p Paste) Encode(modes grid.Modes) []byte {
	if !modes.Paste {
		return []byte(p)
	}
	text := strings.ReplaceAll(string(p), ansi.BracketedPasteEnd, ansi.BracketedPasteEnd[1:])
	for strings.Contains(text, ansi.BracketedPasteEnd) { // only text that was built for it gets here
		text = strings.ReplaceAll(text, "\x1b", "")
	}
	return []byte(ansi.BracketedPasteStart + text + ansi.BracketedPasteEnd)
}

// Encode implements Event.
func (f Focus) Encode(modes grid.Modes) []byte {
	if !modes.Focus {
		return nil
	}
	if f {
		return []byte(ansi.Focus)
	}
	return []byte(ansi.Blur)
}

// Encode implements Event. A program gets the colours from its grid, when it asks.
func (Colors) Encode(grid.Modes) []byte { return nil }

// Encode implements Event.
func (m Mouse) Encode(modes grid.Modes) []byte {
	needs := grid.Clicks
	if m.Action == Move {
		needs = grid.Drags
		if m.Button == ansi.MouseNone {
			needs = grid.Motion
		}
	}
	if modes.Mouse < needs {
		return nil
	}
	if m.Action == Release && !modes.MouseSGR {
		m.Button = ansi.MouseNone
	}
	b := ansi.EncodeMouseButton(m.Button, m.Action == Move, m.Mod&Shift != 0, m.Mod&Alt != 0, m.Mod&Ctrl != 0)
	x, y := max(m.X, 0), max(m.Y, 0)
	if modes.MouseSGR {
		return []byte(ansi.MouseSgr(b, x, y, m.Action == Release))
	}
	// Not ansi.MouseX10, which in x/ansi 0.12 writes a column past 95 as two bytes.
	return []byte{ansi.ESC, '[', 'M', b + 32, byte(min(x+33, 255)), byte(min(y+33, 255))}
}
