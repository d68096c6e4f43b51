package launchers

import (
	"context"
	"path/filepath"

	"perch/core/agent"
	"perch/core/sys/doctor"
)

// ExamineTerminal says which terminal a door would open now.
func (o *Jumper) ExamineTerminal(ctx context.Context, all []agent.Agent) []doctor.Finding {
	t, err := o.chooseTerminal(o.Desktop.Own, o.visit().hostsInUse(ctx, all))
	f := doctor.Finding{Name: "terminal", Status: doctor.OK}
	_, set, _ := o.setTerminal()
	switch {
	case err == nil && set:
		f.Detail = filepath.Base(t.program()) + ", from the settings"
	case err == nil:
		f.Detail = filepath.Base(t.program())
	case set:
		f.Status, f.Detail, f.Cure = doctor.Problem, err.Error(), "Install it, or change terminal in the settings."
	default:
		f.Status, f.Detail, f.Cure = doctor.Problem, "none found", "Install one, or give yours as terminal in the settings."
		if !o.Desktop.Own.Graphical() {
			f.Status = doctor.Note
		}
	}
	return []doctor.Finding{f}
}
