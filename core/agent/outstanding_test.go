package agent

import (
	"slices"
	"testing"
	"time"
)

func TestQuietHoursAreToldOf(t *testing.T) {
	night := time.Date(2026, 3, 2, 23, 0, 0, 0, time.UTC)
	s := Snapshot{QuietUntil: night.Add(8 * time.Hour)}
	got := append(s.Asides(), s.Notices(night)...)
	if !slices.Equal(got, []string{"quiet hours", "Quiet hours hold notifications back until 07:00."}) {
		t.Errorf("got %q", got)
	}
}
