package state

import (
	"slices"
	"testing"
	"time"

	"perch/core/agent"
)

func TestTheNewestReadingOfEachLimitHoldsUntilItsReset(t *testing.T) {
	now := time.Date(2026, 3, 2, 15, 0, 0, 0, time.UTC)
	reading := func(home string, percent float64, age, left time.Duration) Quota {
		return Quota{Home: home, Quota: agent.Quota{UsedPercent: percent, AsOf: now.Add(-age), ResetsAt: now.Add(left)}}
	}
	stored := reading("a", 41, 10*time.Minute, time.Hour)
	lower, other := reading("a", 5, time.Minute, time.Hour), reading("b", 70, time.Hour, time.Hour)
	later := reading("a", 41, 0, time.Hour)
	for name, c := range map[string]struct{ found, want []Quota }{
		"an older one":                       {[]Quota{reading("a", 90, time.Hour, time.Hour)}, []Quota{stored}},
		"a newer one, and another account's": {[]Quota{other, lower, reading("a", 50, 2*time.Minute, time.Hour)}, []Quota{lower, other}},
		"much the same":                      {[]Quota{reading("a", 41.5, 9*time.Minute, time.Hour+time.Second)}, []Quota{stored}},
		"the same, later":                    {[]Quota{later}, []Quota{later}},
		"one that has reset":                 {[]Quota{reading("a", 100, time.Minute, 0)}, nil},
		"one from the future":                {[]Quota{reading("a", 1, -time.Hour, 2*time.Hour)}, []Quota{stored}},
	} {
		if got := NewestQuotas(now, []Quota{stored}, c.found); !slices.Equal(got, c.want) {
			t.Errorf("%s gave %+v", name, got)
		}
	}
}
