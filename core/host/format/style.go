package format

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode"
)

// SGR returns the escape sequences for a style such as "bg=green,fg=#102030,bold". Base is what "default" goes back to.
func SGR(style, base string) (string, error) {
	var out strings.Builder
	for _, word := range strings.FieldsFunc(strings.ToLower(style), func(r rune) bool { return r == ',' || r == ' ' }) {
		if word == "default" {
			out.WriteString("\x1b[m" + base)
			continue
		}
		code := codeOf(word)
		if code == "" {
			return out.String(), fmt.Errorf("invalid style: %s", word)
		}
		out.WriteString("\x1b[" + code + "m")
	}
	return out.String(), nil
}

func codeOf(word string) string {
	if name, ok := strings.CutPrefix(word, "fg="); ok {
		return colour(name, 30)
	} else if name, ok := strings.CutPrefix(word, "bg="); ok {
		return colour(name, 40)
	} else if word == "none" || word == "noattr" {
		return "22;23;24;25;27;28;29"
	}
	name, off := strings.CutPrefix(strings.Replace(word, "bright", "bold", 1), "no")
	switch i := slices.Index([]string{"", "bold", "dim", "italics", "underscore", "blink", "", "reverse", "hidden", "strikethrough"}, name); {
	case i <= 0:
		return ""
	case off:
		return strconv.Itoa(20 + max(i, 2))
	default:
		return strconv.Itoa(i)
	}
}

func colour(name string, first int) string {
	plain, bright := strings.CutPrefix(name, "bright")
	if i := slices.Index([]string{"black", "red", "green", "yellow", "blue", "magenta", "cyan", "white"}, plain); i >= 0 {
		if bright {
			i += 60
		}
		return strconv.Itoa(first + i)
	}
	if name == "default" || name == "terminal" {
		return strconv.Itoa(first + 9)
	}
	if n, err := strconv.ParseUint(strings.TrimPrefix(strings.TrimPrefix(name, "colour"), "color"), 10, 8); err == nil {
		return fmt.Sprintf("%d;5;%d", first+8, n)
	}
	if n, err := strconv.ParseUint(strings.TrimPrefix(name, "#"), 16, 24); err == nil && len(name) == 7 {
		return fmt.Sprintf("%d;2;%d;%d;%d", first+8, n>>16, n>>8&255, n&255)
	}
	return ""
}

// Draw turns expanded text into what a terminal takes: its #[styles] become escapes, and it keeps no other control.
func Draw(text, base string) string {
	text = strings.Map(func(r rune) rune {
		if unicode.IsControl(r) {
			return -1
		}
		return r
	}, text)
	out := []byte("\x1b[m" + base)
	for {
		before, rest, found := strings.Cut(text, "#")
		out = append(out, before...)
		if !found {
			return string(out)
		}
		if strings.HasPrefix(rest, "[") {
			if style, after, closed := strings.Cut(rest[1:], "]"); closed {
				escapes, _ := SGR(style, base)
				out = append(out, escapes...)
				text = after
				continue
			}
		}
		out = append(out, '#')
		text = strings.TrimPrefix(rest, "#")
	}
}
