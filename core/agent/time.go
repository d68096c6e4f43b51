package agent

import "time"

// PrintableTime returns t in UTC, or zero for a time that is not to be believed.
// JSON has no spelling for some of those, and one would cost the whole list.
func PrintableTime(t time.Time) time.Time {
	if t = t.UTC(); t.Year() < 1970 || t.Year() > 9000 {
		return time.Time{}
	}
	return t
}
