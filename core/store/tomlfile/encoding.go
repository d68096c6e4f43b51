package tomlfile

import (
	"bytes"
	"encoding/binary"
	"strings"
	"unicode/utf16"
	"unicode/utf8"
)

// decode returns the content as UTF-8 with plain line feeds, however it was saved.
func decode(content []byte) string {
	var s string
	switch {
	case bytes.HasPrefix(content, []byte{0xFF, 0xFE}), len(content) > 1 && content[0] != 0 && content[1] == 0:
		s = fromUTF16(content, binary.LittleEndian)
	case bytes.HasPrefix(content, []byte{0xFE, 0xFF}), len(content) > 1 && content[0] == 0 && content[1] != 0:
		s = fromUTF16(content, binary.BigEndian)
	case utf8.Valid(content):
		s = string(content)
	default:
		s = fromWindows1252(content)
	}
	// Files that were joined have a mark in the middle, and DOS tools leave a Ctrl-Z at the end.
	return strings.NewReplacer("\r\r\n", "\n", "\r\n", "\n", "\r", "\n", "\uFEFF", "").Replace(strings.TrimRight(s, "\x1a"))
}

func fromUTF16(content []byte, order binary.ByteOrder) string {
	units := make([]uint16, len(content)/2)
	for i := range units {
		units[i] = order.Uint16(content[2*i:])
	}
	return string(utf16.Decode(units))
}

// fromWindows1252 reads what Notepad calls ANSI. It differs from Latin-1 in 32 characters.
func fromWindows1252(content []byte) string {
	differing := []rune("€�‚ƒ„…†‡ˆ‰Š‹Œ�Ž��‘’“”•–—˜™š›œ�žŸ")
	runes := make([]rune, len(content))
	for i, b := range content {
		if runes[i] = rune(b); b >= 0x80 && b < 0xA0 {
			runes[i] = differing[b-0x80]
		}
	}
	return string(runes)
}
