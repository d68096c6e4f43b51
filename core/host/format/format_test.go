package format

import (
	"strings"
	"testing"
	"time"
)

func TestAValueIsDrawnAsText(t *testing.T) {
	s := Scope{Drawn: true, Lookup: func(string) string { return "#[bg=red]#S\x1b[2J" }}
	if got, want := Draw(s.Expand("#[bold]#T ##"), ""), "\x1b[m\x1b[1m#[bg=red]#S[2J #"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestWhatIsNotSupportedSaysSo(t *testing.T) {
	s := Scope{Lookup: func(string) string { return "#{E:self}" }}
	for format, want := range map[string]string{
		"a#(date)b": "a<#() is not supported>b", "#{W:x}": "<#{W:} is not supported>", "#{E:self}": "", "#{?": "", "#": "#",
	} {
		if got := s.Expand(format); got != want {
			t.Errorf("%s: got %q, want %q", format, got, want)
		}
	}
}

func TestClock(t *testing.T) {
	if got := Clock("%H:%M %d-%b-%y 5%% %3 %", time.Date(2026, 3, 4, 5, 6, 0, 0, time.UTC)); got != "05:06 04-Mar-26 5% %3 %" {
		t.Errorf("got %q", got)
	}
}

func TestAFormatThatMultipliesIsCutShort(t *testing.T) {
	for _, format := range []string{
		strings.Repeat("#{E:self}", 10),
		"#{p9999" + strings.Repeat(";s/ /          /", 10) + ":self}",
		"#{" + strings.Repeat("q;", 60) + ":self}",
		strings.Repeat("#{p9999:self}", 200),
	} {
		if got := (Scope{Lookup: func(string) string { return format }}).Expand(format); got != tooLong {
			t.Errorf("%.40s gives %.40q", format, got)
		}
	}
}
