package format

import (
	"regexp"
	"strings"
	"testing"
	"time"
	"unicode"
)

func FuzzExpand(f *testing.F) {
	for _, format := range []string{
		"#I:#W#{?window_flags,#{window_flags}, } %H:%M", "#[bg=colour3,fg=#102030,nobold]#{=-5:a}#{p9;b;q:a}#[default]", `#{s/(a)/\1x/:a}#{t:a}#{n:a}#(id)`,
		"#{&&:#{m/r:^a,#T},#{<=:1,#{l:2}},#{!:0}}", "#{E:a}#{T:a}", "#{p-9223372036854775808:a}#{=-9223372036854775808:a}#{t:#{l:9223372036854775807}}",
	} {
		f.Add(format, "#[fg=red]#{E:a}")
	}
	styles := regexp.MustCompile(`\x1b\[[0-9;]*m`)
	f.Fuzz(func(t *testing.T, format, value string) {
		scope := Scope{Lookup: func(string) string { return value }, Drawn: true}
		drawn := Draw(scope.Expand(Clock(format, time.Unix(0, 0))), "")
		if strings.ContainsFunc(styles.ReplaceAllString(drawn, ""), unicode.IsControl) {
			t.Errorf("a control is drawn: %q", drawn)
		}
		if drawn := Draw(scope.Expand("#{a}"), ""); len(value) < maxBytes/4 && strings.Count(drawn, "\x1b") != 1 {
			t.Errorf("a value brings a style: %q", drawn)
		}
		if got := (Scope{}).Expand(Escape(value)); len(value) < maxBytes/2 && got != value {
			t.Errorf("%q comes back as %q", value, got)
		}
	})
}
