package steer

import (
	"errors"
	"fmt"
	"strings"
	"unicode"

	"perch/core/harness"
	"perch/core/text"
)

// MaxText is the most bytes that a message or an answer may have.
const MaxText = 100 << 10

// Text past either bound is not split, and goes as one paste.
const (
	mostPastes   = 64
	longestSplit = 8000
)

// prepare returns text as it may be pasted. With command set, text that the program would run is let through.
func prepare(raw string, keys harness.Keys, command bool) (string, error) {
	if len(raw) > MaxText {
		return "", fmt.Errorf("the text is over %d KB; put it in a file and send the file's name", MaxText>>10)
	}
	clean := strings.TrimSpace(text.Block(raw))
	if clean == "" {
		return "", errors.New("the text is empty")
	}
	for _, rule := range keys.Rules {
		switch {
		case rule.Command && command, !rule.Matches(clean):
		case rule.Refusal != "":
			return "", errors.New(rule.Refusal + "; reword it, or run the command with `perch send --raw`")
		default:
			clean = rule.Before + clean + rule.After
		}
	}
	return clean, nil
}

// paste wraps clean text in paste brackets, which it cannot close, having no escape in it.
func paste(clean string, keys harness.Keys) harness.Key {
	const begin, end = "\x1b[200~", "\x1b[201~"
	var pieces []string
	start, runes, lines := 0, 0, 1
	for i, r := range clean {
		if runes++; r == '\n' {
			lines++
		}
		if keys.PasteRunes > 0 && runes > keys.PasteRunes || keys.PasteLines > 0 && lines > keys.PasteLines {
			pieces, start, runes, lines = append(pieces, clean[start:i]), i, 1, 1
			if r == '\n' {
				lines++
			}
		}
	}
	if pieces = append(pieces, clean[start:]); len(pieces) > mostPastes || len(clean) > longestSplit {
		pieces = []string{clean}
	}
	return harness.Key(begin + strings.Join(pieces, end+begin) + end)
}

// holds reports whether a field shows that text and no other. A tall one shows only its end.
func holds(f harness.Field, pasted string) bool {
	shown, whole := skeleton(f.Draft), skeleton(pasted)
	return f.Folded || f.Draft != "" && strings.HasSuffix(whole, shown) && (shown != "" || whole == "")
}

// among reports whether a field has all of that text in order, with anything in between.
func among(f harness.Field, pasted string) bool {
	rest := skeleton(f.Draft)
	for _, r := range skeleton(pasted) {
		var found bool
		if _, rest, found = strings.Cut(rest, string(r)); !found {
			return false
		}
	}
	return f.Draft != ""
}

// skeleton is what survives wrapping and a terminal's handling of accents and emoji: the plain ASCII marks.
func skeleton(s string) string {
	var kept []byte
	plain := false
	for _, r := range s {
		if plain && unicode.IsMark(r) {
			kept = kept[:len(kept)-1]
		}
		if plain = r > ' ' && r <= '~'; plain {
			kept = append(kept, byte(r))
		}
	}
	return string(kept)
}

// wraps reports whether shown is whole with nothing changed but where its lines break.
func wraps(shown, whole string) bool {
	for line := range strings.Lines(shown) {
		var found bool
		if whole, found = strings.CutPrefix(strings.TrimSpace(whole), strings.TrimSpace(line)); !found {
			return false
		}
	}
	return strings.TrimSpace(whole) == ""
}

// unwrapped is text whatever the width of the pane.
func unwrapped(s string) string { return strings.Join(strings.Fields(s), "") }
