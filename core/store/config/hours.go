package config

import (
	"errors"
	"strconv"
	"strings"
	"time"

	"perch/core/store/tomlfile"
	"perch/core/sys/text"
)

const minutesADay = 24 * 60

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

var errNotHours = errors.New(`must be two different times, as in "22:00-07:00"`)

func hours(v tomlfile.Value) (Hours, error) {
	typed, err := tomlfile.Text(v)
	if err != nil {
		return Hours{}, errNotHours
	}
	s := strings.NewReplacer("to", "-", " ", "", "a.m.", "am", "p.m.", "pm", ".", ":").Replace(text.Fold(typed))
	if s == "" {
		return Hours{}, nil
	}
	start, end, _ := strings.Cut(s, "-")
	h := Hours{From: minuteOf(start), To: minuteOf(end)}
	if h.From < 0 || h.To < 0 || h.From == h.To {
		return Hours{}, errNotHours
	}
	// A bare hour is on the 24-hour clock, unless the other half of the day would make the span shorter.
	if (h.To-h.From+minutesADay)%minutesADay <= minutesADay/2 {
		return h, nil
	}
	switch {
	case eitherHalf(start) && strings.HasSuffix(end, "m"):
		h.From = (h.From + minutesADay/2) % minutesADay
	case eitherHalf(end) && strings.HasSuffix(start, "m"), eitherHalf(start) && eitherHalf(end) && strings.Count(s, ":") < 2:
		return Hours{}, errors.New(`can be read in two ways; give both times am or pm, as in "1pm-5pm", or write them as in "13:00-17:00"`)
	}
	return h, nil
}

// eitherHalf reports whether a time could be before noon or after it: 5 and 5:30 could, but not 05, 17 or 5pm.
func eitherHalf(clock string) bool {
	hour, _, _ := strings.Cut(clock, ":")
	n, err := strconv.Atoi(hour)
	return err == nil && n <= 12 && hour[0] != '0' && !strings.HasSuffix(clock, "m")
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
