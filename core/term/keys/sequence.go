package keys

import (
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/charmbracelet/x/ansi"
)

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
	number, mod := field(params, 0, 0), modifiers(field(params, 1, 0))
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
		m.Button, released = d.button, true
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
