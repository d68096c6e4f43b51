package tmux

import (
	"strings"
	"testing"
	"time"
)

func TestMarksAreSetOnlyWhenTheyChangeOrWouldLapse(t *testing.T) {
	const interval = 2 * time.Second
	now := time.Unix(1000, 0)
	first := nextMarks("", []int{34, 12}, interval, now)
	if !strings.Contains(first, ",-12-34-}") || !strings.HasSuffix(first, "%s,1014}}") {
		t.Fatalf("the first marks: %s", first)
	}
	for name, c := range map[string]struct {
		firsts []int
		after  time.Duration
		want   string
	}{
		"the same":       {[]int{12, 34}, 6 * time.Second, first},
		"about to lapse": {[]int{12, 34}, 8 * time.Second, strings.Replace(first, "1014", "1022", 1)},
		"one is met":     {[]int{34}, 0, strings.Replace(first, "-12", "", 1)},
		"all are met":    {nil, 0, ""},
	} {
		if got := nextMarks(first, c.firsts, interval, now.Add(c.after)); got != c.want {
			t.Errorf("%s: got %s, want %s", name, got, c.want)
		}
	}
}
