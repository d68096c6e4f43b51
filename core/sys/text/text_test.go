package text

import (
	"strings"
	"testing"
	"time"

	"github.com/charmbracelet/x/ansi"

	"perch/core/sys/fuzztest"
)

func TestLineKeepsTextAndDropsWhatCouldAct(t *testing.T) {
	for in, want := range map[string]string{
		"  two\n\tlines\r\n":     "two lines",
		"\x1b[31mred\x00":        "[31mred",
		"safe\u202etxt.exe":      "safetxt.exe",
		"bad \xff byte":          "bad \uFFFD byte",
		"c1\u009b2J\u2028next":   "c12J next",
		"<b>$(x) #{y}</b> 日本語":   "<b>$(x) #{y}</b> 日本語",
		"family 👨\u200d👩\u200d👧": "family 👨\u200d👩\u200d👧",
	} {
		if got := Line(in); got != want {
			t.Errorf("Line(%q) = %q, want %q", in, got, want)
		}
	}
}

func TestFirstLineSkipsBlankLines(t *testing.T) {
	if got := FirstLine("\n \r\nFirst.\nSecond."); got != "First." {
		t.Errorf("got %q", got)
	}
}

func TestCutCountsCells(t *testing.T) {
	for in, want := range map[string]string{"short": "short", "longer than": "long…", "日本語です": "日本…"} {
		if got := Cut(in, 5); got != want {
			t.Errorf("Cut(%q) = %q, want %q", in, got, want)
		}
	}
	if got := Cut("a"+strings.Repeat("\u0301", 5000), 5); len(got) > 100 {
		t.Errorf("combining marks kept %d bytes", len(got))
	}
}

func TestAgeUsesTheLargestUnit(t *testing.T) {
	for in, want := range map[time.Duration]string{
		-time.Second: "0s", 59 * time.Second: "59s", 61 * time.Second: "1m", 3 * time.Hour: "3h", 50 * time.Hour: "2d",
	} {
		if got := Age(in); got != want {
			t.Errorf("Age(%v) = %q, want %q", in, got, want)
		}
	}
}

func TestSentence(t *testing.T) {
	for message, want := range map[string]string{"": "", "it has ended": "It has ended", "tmux: no answer": "tmux: no answer"} {
		if got := Sentence(message); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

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
