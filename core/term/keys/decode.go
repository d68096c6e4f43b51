package keys

import (
	"bytes"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/charmbracelet/x/ansi"
)

const (
	// maxSequence is the longest that is waited for.
	maxSequence = 256
	// maxPaste is the most that is held back before it is handed on.
	maxPaste = 1 << 20
)

// Decoder turns a terminal's bytes, cut anywhere, into events. The zero Decoder is ready.
type Decoder struct {
	held    []byte
	pasting bool
	// searched is how much of held is known to have no end of a paste.
	searched int
	colors   Colors
	// button is the last one pressed: the old mouse reports do not say which is let go.
	button ansi.MouseButton
}

// Feed takes input, and returns the events that it completes. Sequences that are not known are dropped.
func (d *Decoder) Feed(input []byte) []Event {
	d.held = append(d.held, input...)
	return d.drain(false)
}

// Pending reports whether the input so far is either Escape or the start of something longer.
// If no more comes within some milliseconds, call Flush.
func (d *Decoder) Pending() bool { return len(d.held) > 0 && d.held[0] == ansi.ESC && !d.pasting }

// Flush takes what is pending as complete.
func (d *Decoder) Flush() []Event { return d.drain(true) }

func (d *Decoder) drain(final bool) []Event {
	var events []Event
	for len(d.held) > 0 {
		var event Event
		var n int
		if d.pasting {
			event, n = d.paste()
		} else {
			event, n = d.next(d.held, final)
		}
		if n == 0 {
			return events
		}
		d.held = d.held[n:]
		if event != nil {
			events = append(events, event)
		}
	}
	d.held = nil
	return events
}

func (d *Decoder) paste() (Event, int) {
	if i := bytes.Index(d.held[d.searched:], []byte(ansi.BracketedPasteEnd)); i >= 0 {
		end := d.searched + i
		d.pasting = false
		d.searched = 0
		return Paste(d.held[:end]), end + len(ansi.BracketedPasteEnd)
	}
	d.searched = max(len(d.held)-len(ansi.BracketedPasteEnd), 0)
	if d.searched < maxPaste {
		return nil, 0
	}
	end := d.searched
	for end > d.searched-utf8.UTFMax && !utf8.RuneStart(d.held[end]) {
		end--
	}
	d.searched = 0
	return Paste(d.held[:end]), end
}

// next returns the first event, if it is one, and its length, which is zero when more is needed.
func (d *Decoder) next(b []byte, final bool) (Event, int) {
	if b[0] != ansi.ESC {
		return character(b)
	}
	if event, n, ok := d.sequence(b, final); ok {
		return event, n
	}
	if len(b) > 1 && b[1] == ansi.ESC { // some terminals say Alt with one more ESC before a whole sequence
		pasting := d.pasting
		event, n, ok := d.sequence(b[1:], final)
		if key, isKey := event.(Key); isKey {
			return Key{key.Code, key.Mod | Alt}, n + 1
		}
		if ok && n == 0 {
			return nil, 0
		}
		d.pasting = pasting
		if ok {
			return Key{Code: Escape}, 1
		}
	}
	if len(b) > 1 {
		event, n := character(b[1:])
		if key, ok := event.(Key); ok && key.Code < rawByte {
			return Key{key.Code, key.Mod | Alt}, n + 1
		} else if !ok && !final {
			return nil, 0
		}
	}
	return Key{Code: Escape}, 1
}

func character(b []byte) (Event, int) {
	r, size := utf8.DecodeRune(b)
	switch {
	case !utf8.FullRune(b):
		return nil, 0
	case r == utf8.RuneError && size == 1:
		return Key{Code: rawByte + rune(b[0])}, 1
	case r >= ' ' || r == Tab || r == Enter || r == Escape:
		return Key{Code: r}, size
	}
	return Key{rune(" abcdefghijklmnopqrstuvwxyz[\\]^_"[r]), Ctrl}, 1
}

// sequence reads what begins with ESC, and is not ok if that is only Alt and a key.
func (d *Decoder) sequence(b []byte, final bool) (event Event, n int, ok bool) {
	if len(b) == 1 {
		return nil, 0, !final
	}
	b = b[:min(len(b), maxSequence)]
	switch b[1] {
	case '[', 'O':
		end := 2
		for end < len(b) && b[end] >= ' ' && b[end] < '@' {
			end++
		}
		switch introducer := string(b[1:min(3, len(b))]); {
		case introducer == "[M" && len(b) >= 6:
			return d.mouse(int(b[3])-32, int(b[4])-32, int(b[5])-32, false), 6, true
		case introducer == "[[" && len(b) >= 4: // the Linux console's F1 to F5
			if b[3] < 'A' || b[3] > 'E' {
				return nil, 0, false
			}
			return Key{Code: F1 + rune(b[3]-'A')}, 4, true
		case introducer == "[M" || introducer == "[[" || end == len(b):
		case b[end] < '@' || b[end] > '~':
			return nil, 0, false
		default:
			return d.parameters(b[1], string(b[2:end]), b[end]), end + 1, true
		}
	case ']':
		if len(b) > 2 && (b[2] < '0' || b[2] > '9') {
			return nil, 0, false
		}
		if i := bytes.IndexAny(b[2:], "\a\x1b") + 2; i >= 2 && b[i] == ansi.BEL {
			return d.color(string(b[2:i])), i + 1, true
		} else if i >= 2 && i+1 < len(b) {
			return d.color(string(b[2:i])), i + 2, b[i+1] == '\\'
		}
	default:
		return nil, 0, false
	}
	// An unfinished sequence with parameters is no Alt key, and on a slow line its end is still to come.
	if len(b) == maxSequence {
		return nil, len(b), true
	}
	return nil, 0, !final || len(b) > 3
}

func (d *Decoder) color(answer string) Event {
	number, value, _ := strings.Cut(answer, ";")
	if !strings.HasPrefix(value, "rgb") || strings.Trim(value, "rg:/0123456789abcdefABCDEF") != "" {
		return nil
	}
	switch number {
	case "10":
		d.colors.Foreground = value
	case "11":
		d.colors.Background = value
	default:
		return nil
	}
	return d.colors
}

// field returns part j of parameter i, or zero.
func field(params string, i, j int) int {
	if all := strings.Split(params, ";"); i < len(all) {
		if parts := strings.Split(all[i], ":"); j < len(parts) {
			n, _ := strconv.ParseUint(parts[j], 10, 31)
			return int(n)
		}
	}
	return 0
}

// parameters reads a whole CSI or SS3 sequence.
func (d *Decoder) parameters(introducer byte, params string, final byte) Event {
	if rest, ok := strings.CutPrefix(params, "<"); ok && (final == 'M' || final == 'm') {
		return d.mouse(field(rest, 0, 0), field(rest, 1, 0), field(rest, 2, 0), final == 'm')
	}
	const released = 3
	if strings.Trim(params, "0123456789;:") != "" || field(params, 1, 1) == released {
		return nil
	}
	number := field(params, 0, 0)
	mod := modifiers(field(params, 1, 0))
	switch ss3 := introducer == 'O'; {
	case ss3 && (final == 'M' || strings.ContainsRune(keypadCharacters, rune(final-0x40))):
		return Key{Code: rune(final - 0x40)}
	case ss3 && !strings.Contains(params, ";"):
		return function(spelling{1, final}, modifiers(number))
	case params == "" && (final == 'I' || final == 'O'):
		return Focus(final == 'I')
	case final == 'Z':
		return Key{Tab, mod | Shift}
	case final == 'u':
		return kittyKey(rune(number), rune(field(params, 0, 1)), rune(field(params, 0, 2)), mod)
	case final != '~':
		return function(spelling{max(number, 1), final}, mod)
	case number == 27:
		return spelledOut(rune(field(params, 2, 0)), mod)
	case number == 200:
		d.pasting = true
		return nil
	}
	// Other terminals' numbers for Home, End and F1 to F4.
	if i := slices.Index([]int{1, 7, 4, 8, 11, 12, 13, 14}, number); i >= 0 {
		return function(spelling{1, "HHFFPQRS"[i]}, mod)
	}
	return function(spelling{number, final}, mod)
}

// modifiers leaves out the locks, and takes Meta for Alt.
func modifiers(parameter int) Mod {
	const meta = 32
	bits := max(parameter-1, 0)
	if bits&meta != 0 {
		bits |= int(Alt)
	}
	return Mod(bits) & (Shift | Alt | Ctrl | Super)
}

func function(s spelling, mod Mod) Event {
	if i := slices.Index(spellings[:], s); i >= 0 {
		return Key{Up + rune(i), mod}
	}
	return nil
}

// kittyKeypad is kitty's keypad, in the order of its numbers.
var kittyKeypad = [...]rune{
	'0', '1', '2', '3', '4', '5', '6', '7', '8', '9', '.', '/', '*', '-', '+', Enter, '=', ',',
	Left, Right, Up, Down, PageUp, PageDown, Home, End, Insert, Delete,
}

func kittyKey(code, shifted, onBaseLayout rune, mod Mod) Event {
	const firstOwn, firstKeypad, lastOwn = 57344, 57399, 57454
	switch i := int(code - firstKeypad); {
	case i >= 0 && i < len(kittyKeypad):
		return press(kittyKeypad[i], mod)
	case code >= firstOwn && code <= lastOwn:
		return nil
	case mod&Ctrl != 0 && code >= utf8.RuneSelf && onBaseLayout != 0: // Ctrl-C is Ctrl-C on a Cyrillic layout too
		code = onBaseLayout
	case mod&Shift != 0 && shifted != 0:
		code = shifted
	}
	return spelledOut(code, mod)
}

func spelledOut(code rune, mod Mod) Event {
	if code == ansi.BS {
		code = Backspace
	}
	if !utf8.ValidRune(code) || unicode.IsControl(code) && !slices.Contains([]rune{Tab, Enter, Escape, Backspace}, code) {
		return nil
	}
	if mod&(Ctrl|Shift) == Ctrl { // a capital here is Caps Lock
		code = unicode.ToLower(code)
	}
	return press(code, mod)
}

func (d *Decoder) mouse(bits, column, row int, released bool) Event {
	const moved, wheel, extra = 32, 64, 128
	if bits < 0 || bits >= wheel+extra || column < 1 || row < 1 {
		return nil
	}
	m := Mouse{X: column - 1, Y: row - 1, Button: ansi.MouseButton(bits & 3), Mod: Mod(bits>>2) & (Shift | Alt | Ctrl)}
	switch {
	case bits&extra != 0:
		m.Button += ansi.MouseBackward
	case bits&wheel != 0:
		m.Button += ansi.MouseWheelUp
	case m.Button < 3:
		m.Button += ansi.MouseLeft
	case bits&moved != 0:
		m.Button = ansi.MouseNone
	default:
		m.Button = d.button
		released = true
	}
	switch {
	case bits&moved != 0:
		m.Action = Move
	case released:
		m.Action = Release
	case bits&wheel == 0:
		d.button = m.Button
	}
	return m
}
