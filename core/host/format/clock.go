package format

import (
	"strings"
	"time"
)

// Clock replaces the common conversions of strftime.
func Clock(format string, now time.Time) string {
	const letters = "aAbBdeFHIlmMpRSTyYZz"
	layouts := [...]string{"Mon", "Monday", "Jan", "January", "02", "_2", time.DateOnly, "15", "03", "3", "01", "04", "PM", "15:04", "05", time.TimeOnly, "06", "2006", "MST", "-0700"}
	var out strings.Builder
	for {
		before, rest, _ := strings.Cut(format, "%")
		if rest == "" {
			return out.String() + format
		}
		out.WriteString(before)
		if i := strings.IndexByte(letters, rest[0]); i >= 0 {
			out.WriteString(now.Format(layouts[i]))
		} else {
			out.WriteString("%" + strings.TrimPrefix(rest[:1], "%"))
		}
		format = rest[1:]
	}
}
