package act

import (
	"testing"
)

func TestAMaskedScreenKeepsItsShapeAndNoneOfThePersonsText(t *testing.T) {
	for screen, want := range map[string]string{
		"│ \x1b[1m❯ 1.\x1b[0m Yes, and don't ask again │":     "│ \x1b[1m❯ 1.\x1b[0m Yes, and don't ask again │",
		"❯\u00a0deploy /home/ada/shop to 10.0.0.7\n":          "❯\u00a0xxxxxx xxxxxxxxxxxxxx to xxxxxxxx\n",
		"──Secret plan── (esc to cancel) 秘密 пароль 🙂":         "──xxxxxx plan── (esc to cancel) xxxx xxxxxx xx",
		"KEY=sk-1-a !@#$%^ 4242":                              "xxxxxxxxxx xxxxxx xxxx",
		"\x1b]8;;https://example.com\x1b\\open\x1b]8;;\x1b\\": "open",
	} {
		if got := Mask(screen); got != want {
			t.Errorf("%q became %q, want %q", screen, got, want)
		}
	}
}
