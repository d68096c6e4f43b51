package config

import (
	"errors"
	"strings"
	"time"

	"perch/core/store/tomlfile"
)

// Hours is a part of each day by the local clock, in minutes after midnight. It may span midnight. The zero value is no time.
type Hours struct{ From, To int }

// Cover reports whether a time is within the hours.
func (h Hours) Cover(t time.Time) bool {
	minute := t.Hour()*60 + t.Minute()
	if h.From <= h.To {
		return h.From <= minute && minute < h.To
	}
	return h.From <= minute || minute < h.To
}

// Next returns when the hours next begin or end, or zero if they are no time.
func (h Hours) Next(t time.Time) time.Time {
	if h.From == h.To {
		return time.Time{}
	}
	edge := h.From
	if h.Cover(t) {
		edge = h.To
	}
	for day := t.Day(); ; day++ {
		if next := time.Date(t.Year(), t.Month(), day, 0, edge, 0, 0, t.Location()); next.After(t) {
			return next
		}
	}
}

func hours(v tomlfile.Value) (Hours, error) {
	s, err := tomlfile.Text(v)
	s = strings.NewReplacer("–", "-", "—", "-", "to", "-", " ", "", ".", ":").Replace(strings.ToLower(s))
	if err == nil && s == "" {
		return Hours{}, nil
	}
	start, end, _ := strings.Cut(s, "-")
	from, to := minuteOf(start), minuteOf(end)
	if from < 0 || to < 0 || from == to {
		return Hours{}, errors.New(`must be two different times, as in "22:00-07:00"`)
	}
	return Hours{From: from, To: to}, nil
}

// minuteOf returns -1 for what is no time of day.
func minuteOf(clock string) int {
	if clock == "24:00" || clock == "24" {
		return 0
	}
	for _, layout := range []string{"15:04", "15:04:05", "15", "3:04pm", "3pm"} {
		if t, err := time.Parse(layout, clock); err == nil {
			return t.Hour()*60 + t.Minute()
		}
	}
	return -1
}
