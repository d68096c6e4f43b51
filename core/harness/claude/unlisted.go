package claude

import (
	"slices"
	"strconv"
	"time"

	"perch/core/agent"
	"perch/core/harness"
	"perch/core/sys/proc"
)

// exitGrace is how long a session may take to exit once it has removed its entry.
const exitGrace = 2 * time.Second

// lastSight is how a session looked while it had an entry.
type lastSight struct {
	harness.Sighting
	// missedAt is when the entry was first found gone.
	missedAt time.Time
}

// sightUnlisted returns the sessions that live on though their entry was deleted, as with the whole folder.
func (h *home) sightUnlisted(p *pass) (sightings []harness.Sighting) {
	for ref, last := range h.lastSights {
		if s := h.sessions.items[strconv.Itoa(ref.PID)+".json"]; s != nil && s.alive && s.process.Ref == ref && (s.understood || s.trouble(p) != "") {
			if s.entry.ParkedJobID != "" || s.entry.JobID != "" || s.entry.Kind == kindBackground {
				delete(h.lastSights, ref)
			}
			continue
		}
		if _, err := proc.Find(p.table, ref); err != nil || slices.Contains(p.Exited, ref) {
			delete(h.lastSights, ref)
			continue
		}
		if last.missedAt.IsZero() {
			last.missedAt = p.Now
		}
		s := last.Sighting
		if !p.Within(exitGrace, last.missedAt) {
			verdict{State: agent.Unknown, Detail: "Its status file in " + h.sessions.path + " is gone"}.ApplyTo(&s)
		}
		p.Processes, sightings = append(p.Processes, ref), append(sightings, s)
	}
	return sightings
}
