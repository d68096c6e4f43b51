package desktop

import (
	"context"
	"fmt"

	"perch/core/sys/doctor"
)

// Examine says how perch raises windows in its own session.
func (d *Desktop) Examine(ctx context.Context) []doctor.Finding {
	f := doctor.Finding{Name: "windows", Status: doctor.Note}
	if !d.Own.Graphical() {
		f.Detail, f.Cure = "no graphical session here", "Panes can still be focused, and `perch attach` shows an agent in this terminal."
		return []doctor.Finding{f}
	}
	sc := d.Survey().screenOf(ctx, d.Own)
	way := "the system's own calls"
	if named, ok := sc.Backend.(fmt.Stringer); ok {
		way = named.String()
	}
	switch {
	case sc.err == nil:
		f.Status, f.Detail = doctor.OK, "raised through "+way
	case sc.Backend == nil:
		f.Detail, f.Cure = sc.err.Error(), `Run agents in a multiplexer, and set open = "new-window" in the settings.`
	default:
		// The error can quote a variable's value, such as a socket's path.
		f.Status, f.Detail = doctor.Problem, "cannot be listed through "+way
		f.Cure = "`perch open` gives the reason. " + `Meanwhile, open = "new-window" in the settings needs no raising.`
		if cured, ok := sc.Backend.(interface{ cure() string }); ok {
			f.Cure = cured.cure()
		}
	}
	return []doctor.Finding{f}
}
