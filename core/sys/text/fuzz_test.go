package text

import (
	"strings"
	"testing"

	"github.com/charmbracelet/x/ansi"

	"perch/core/sys/fuzztest"
)

func FuzzText(f *testing.F) {
	for _, s := range fuzztest.Awkward() {
		f.Add(s, uint8(5))
	}
	for _, clusters := range []string{"1\ufe0f\u20e3", "#\ufe0f", "a\u200d", "\u0600a", "🇩🇪", "a\u093f"} {
		f.Add(strings.Repeat(clusters, 9), uint8(5))
	}
	f.Fuzz(func(t *testing.T, s string, cells uint8) {
		line, width := Line(s), int(cells)+1
		cut := Cut(line, width)
		fuzztest.Plain(t, Inert(s), line, FirstLine(s), cut, strings.NewReplacer("\n", "", "\t", "").Replace(Block(s)))
		if Inert(Inert(s)) != Inert(s) || Line(line) != line || Block(Block(s)) != Block(s) {
			t.Errorf("cleaning %q twice changes it", s)
		}
		if ansi.StringWidth(cut) > width || len(cut) > 16*width+2*len("…") {
			t.Errorf("%q is too long for %d cells", cut, width)
		}
		if cut != line && (!strings.HasSuffix(cut, "…") || !strings.HasPrefix(line, strings.TrimRight(cut, "…"))) {
			t.Errorf("%q is no marked start of %q", cut, line)
		}
	})
}
