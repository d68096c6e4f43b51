package host

import (
	"context"
	"errors"
	"fmt"

	"perch/core/host/client"
	"perch/core/sys/doctor"
)

// Programs implements doctor.Dependent. The host is perch itself.
func (Mux) Programs() []doctor.Program { return nil }

// Examine implements doctor.Examiner.
func (m Mux) Examine(ctx context.Context) []doctor.Finding {
	f := doctor.Finding{Name: string(kind), Status: doctor.OK, Detail: "built in, and starts when it is needed"}
	if err := client.Available(); err != nil {
		f.Status, f.Detail = doctor.Note, err.Error()
	} else if conn, err := client.Dial(ctx, m.Address); err == nil {
		conn.Close()
		f.Detail = fmt.Sprintf("running as process %d, with protocol %d", conn.Host.PID, conn.Host.Version)
	} else if !errors.Is(err, client.ErrNotRunning) {
		f.Status, f.Detail, f.Cure = doctor.Problem, err.Error(), "Ending its process ends its panes too; the next launch starts a new host."
	}
	return []doctor.Finding{f}
}
