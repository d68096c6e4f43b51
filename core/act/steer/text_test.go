package steer

import (
	"strings"
	"testing"
	"unicode"
	"unicode/utf8"

	"perch/core/harness"
)

func FuzzPaste(f *testing.F) {
	for _, seed := range []string{"a\x1b[201~\rb", "one\r\ntwo\n\n\n\nsix", "\u009b201~\xff日本語👩‍👩‍👧", "e\u0301\t\x00\x7f", strings.Repeat("\nx", 500)} {
		f.Add(seed)
	}
	keys := harness.Keys{PasteRunes: 5, PasteLines: 2}
	f.Fuzz(func(t *testing.T, raw string) {
		clean, err := prepare(raw, keys, false)
		if err != nil {
			return
		}
		if !utf8.ValidString(clean) || strings.ContainsFunc(clean, func(r rune) bool { return unicode.IsControl(r) && r != '\n' && r != '\t' }) {
			t.Fatalf("%q is not clean", clean)
		}
		pieces := strings.Split(strings.TrimSuffix(strings.TrimPrefix(string(paste(clean, keys)), "\x1b[200~"), "\x1b[201~"), "\x1b[201~\x1b[200~")
		if strings.Join(pieces, "") != clean || !holds(harness.Field{Draft: clean}, clean) {
			t.Fatalf("%q went as %q", clean, pieces)
		}
		for _, piece := range pieces {
			if len(pieces) > 1 && (piece == "" || utf8.RuneCountInString(piece) > keys.PasteRunes || strings.Count(piece, "\n") >= keys.PasteLines) {
				t.Fatalf("%q has the piece %q", clean, piece)
			}
		}
	})
}
