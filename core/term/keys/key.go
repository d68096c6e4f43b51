// Package keys reads what a real terminal sends, and writes it again in the form that a program has asked for.
package keys

import (
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Key is a key with its modifiers. Equal presses are equal Keys, whichever way the terminal spelled them.
// Shift is folded into a character ('A', '%'), except beside Ctrl on a letter.
type Key struct {
	// Code is a character, or one of the constants.
	Code rune
	Mod  Mod
}

// Mod is a set of modifiers, with the bits that terminals use.
type Mod uint8

// The modifiers. tmux's name for Alt is Meta.
const (
	Shift Mod = 1 << iota
	Alt
	Ctrl
	Super
)

// Keys that have a character.
const (
	Tab       rune = '\t'
	Enter     rune = '\r'
	Escape    rune = 0x1b
	Space     rune = ' '
	Backspace rune = 0x7f
)

// Keys that have none.
const (
	Up rune = unicode.MaxRune + 1 + iota
	Down
	Right
	Left
	Home
	End
	Insert
	Delete
	PageUp
	PageDown
	// F1 is followed by the others, to F12.
	F1
	f12 = F1 + 11
	// keypad is added to the character of a key on the keypad. Only a name makes one.
	keypad = f12 + 1
	// rawByte is added to a byte that is not UTF-8, which a program gets as it came.
	rawByte = keypad + utf8.RuneSelf
)

// names are tmux's. The first for a key is the one that it prints.
var names = [...]struct {
	name string
	code rune
}{
	{"Tab", Tab}, {"Enter", Enter}, {"Escape", Escape}, {"Space", Space}, {"BSpace", Backspace},
	{"Up", Up}, {"Down", Down}, {"Right", Right}, {"Left", Left}, {"Home", Home}, {"End", End},
	{"IC", Insert}, {"Insert", Insert}, {"DC", Delete}, {"Delete", Delete},
	{"PPage", PageUp}, {"PageUp", PageUp}, {"PgUp", PageUp}, {"NPage", PageDown}, {"PageDown", PageDown}, {"PgDn", PageDown},
	{"KPEnter", keypad + Enter},
}

const keypadCharacters = "*+-./0123456789"

// Parse reads a name as tmux does: "a", "C-b", "^b", "M-Up", "S-Enter", "F5", "BTab". It knows no mouse names.
func Parse(name string) (Key, bool) {
	var mod Mod
	if len(name) > 1 && name[0] == '^' {
		mod = Ctrl
		name = name[1:]
	}
	for ; len(name) > 2 && name[1] == '-'; name = name[2:] {
		i := strings.IndexRune("SMC", unicode.ToUpper(rune(name[0])))
		if i < 0 {
			return Key{}, false
		}
		mod |= 1 << i
	}
	if strings.EqualFold(name, "BTab") {
		return Key{Tab, mod | Shift}, true
	}
	code, ok := codeOf(name)
	if mod&Ctrl != 0 && code < utf8.RuneSelf {
		code = unicode.ToLower(code)
	}
	return press(code, mod), ok
}

func codeOf(name string) (rune, bool) {
	if r, size := utf8.DecodeRuneInString(name); size == len(name) && utf8.ValidString(name) && size > 0 {
		return r, !unicode.IsControl(r)
	}
	for _, n := range names {
		if strings.EqualFold(n.name, name) {
			return n.code, true
		}
	}
	name = strings.ToUpper(name)
	if n, err := strconv.Atoi(strings.TrimPrefix(name, "F")); err == nil && name[0] == 'F' && n >= 1 && n <= 12 {
		return F1 + rune(n-1), true
	}
	if len(name) == 3 && name[:2] == "KP" && strings.Contains(keypadCharacters, name[2:]) {
		return keypad + rune(name[2]), true
	}
	return 0, false
}

// press gives a key its one form.
func press(code rune, mod Mod) Key {
	switch cased := unicode.ToUpper(code) != unicode.ToLower(code) || unicode.SimpleFold(code) != code; {
	case cased && mod&Ctrl != 0 && unicode.IsUpper(code):
		return Key{unicode.ToLower(code), mod | Shift}
	case cased && mod&(Ctrl|Shift) == Shift:
		return Key{unicode.ToUpper(code), mod &^ Shift}
	case !cased && code != Space && unicode.IsGraphic(code):
		return Key{code, mod &^ Shift}
	}
	return Key{code, mod}
}

// String is tmux's name for the key. tmux has no Super, which is written "Super-" and cannot be bound.
func (k Key) String() string {
	name := k.codeName()
	if k.Code == Tab && k.Mod&Shift != 0 {
		name = "BTab"
		k.Mod &^= Shift
	}
	return k.Mod.prefix() + name
}

func (k Key) codeName() string {
	for _, n := range names {
		if n.code == k.Code {
			return n.name
		}
	}
	switch {
	case k.Code >= rawByte:
		return "0x" + strconv.FormatInt(int64(k.Code-rawByte), 16)
	case k.Code >= keypad:
		return "KP" + string(k.Code-keypad)
	case k.Code >= F1:
		return "F" + strconv.Itoa(int(k.Code-F1)+1)
	}
	return string(k.Code)
}

func (m Mod) prefix() string {
	prefix := ""
	for i, name := range [...]string{"S-", "M-", "C-", "Super-"} {
		if m&(1<<i) != 0 {
			prefix = name + prefix
		}
	}
	return prefix
}

// Text is what the key types into a line of text, and empty for one that types nothing.
func (k Key) Text() string {
	if k.Mod&^Shift != 0 || k.Code > unicode.MaxRune || unicode.IsControl(k.Code) {
		return ""
	}
	return string(k.Code)
}
