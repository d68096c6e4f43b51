package text

import (
	"strings"
	"testing"
	"time"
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
