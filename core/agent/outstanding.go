package agent

import (
	"fmt"
	"slices"
	"strings"
	"time"
)

// Outstanding is the one definition of what is left to deal with. The icon, the counts, alerts and `next` all go by it.
func (a Agent) Outstanding() bool { return a.WantsAttention() && !a.Hidden && !a.SetAside() }

// Outstanding returns what is left to deal with, the most urgent first.
func (s Snapshot) Outstanding() []Agent { return s.Where(Agent.Outstanding) }

// WantsAttention reports whether the row would be outstanding, were it not hidden or set aside.
func (a Agent) WantsAttention() bool {
	return a.Group == GroupNeedsYou || a.Group == GroupFinished
}

// SetAside reports whether the person has muted or snoozed the row.
func (a Agent) SetAside() bool { return a.Muted || !a.SnoozedUntil.IsZero() }

// Heading is the group that the row is shown and counted in.
func (a Agent) Heading() Group {
	if a.SetAside() && a.Group != GroupEarlier {
		return GroupAside
	}
	return a.Group
}

// OutlastsALook reports whether the row has more to tell than a plain finish, and so stays until it is met or dismissed.
func (a Agent) OutlastsALook() bool {
	asks := a.State == Done && a.Asks != ""
	crashed := a.State == Lost && a.Local.Crashed
	return a.State == Waiting || a.State == Failed || asks || crashed || a.Marked()
}

// Marked reports whether the row is left to deal with because of something that the person did, whatever its state and place.
func (a Agent) Marked() bool {
	return a.Kept || a.Stalled == StallRefused || a.Stalled == StallHandedBack
}

// AtPrompt reports whether a process is blocked on the person, which no dismissal changes.
func (a Agent) AtPrompt() bool { return a.State == Waiting && !a.Dormant() }

// Dormant reports whether the row is a background job with no process.
func (a Agent) Dormant() bool {
	if a.Remote() {
		return a.Local.Remote.Dormant
	}
	return a.Place.Kind == PlaceBackground && a.PID == 0
}

// Marks words what the person has said of the row, as in "snoozed until 17:40 · kept".
func (a Agent) Marks(now time.Time) string {
	var marks []string
	if a.Muted {
		marks = append(marks, "muted")
	}
	if !a.SnoozedUntil.IsZero() {
		marks = append(marks, "snoozed until "+Clock(a.SnoozedUntil, now))
	}
	if a.Kept {
		marks = append(marks, "kept")
	}
	return strings.Join(marks, " · ")
}

// Snoozed returns the visible rows that are put off.
func (s Snapshot) Snoozed() []Agent {
	return slices.DeleteFunc(s.In(GroupAside), func(a Agent) bool { return a.SnoozedUntil.IsZero() })
}

// Asides says why a count may be low or an alert may not come, in a few words each, for a summary line.
func (s Snapshot) Asides() (asides []string) {
	snoozed := len(s.Snoozed())
	if snoozed > 0 {
		asides = append(asides, fmt.Sprintf("%d snoozed", snoozed))
	}
	if muted := s.Count(GroupAside) - snoozed; muted > 0 {
		asides = append(asides, fmt.Sprintf("%d muted", muted))
	}
	if s.Paused {
		asides = append(asides, "notifications paused")
	}
	if !s.QuietUntil.IsZero() {
		asides = append(asides, "quiet hours")
	}
	if s.NoTray {
		asides = append(asides, "no tray")
	}
	return asides
}

// Notices says in whole sentences why an alert may not come.
func (s Snapshot) Notices(now time.Time) (notices []string) {
	for _, a := range s.Snoozed() {
		notices = append(notices, a.Name+" is snoozed until "+Clock(a.SnoozedUntil, now)+".")
	}
	if s.Paused && s.PausedUntil.IsZero() {
		notices = append(notices, "Notifications are paused until you run `perch unpause`.")
	} else if s.Paused {
		notices = append(notices, "Notifications are paused until "+Clock(s.PausedUntil, now)+".")
	}
	if !s.QuietUntil.IsZero() {
		notices = append(notices, "Quiet hours hold notifications back until "+Clock(s.QuietUntil, now)+".")
	}
	if s.NoTray {
		notices = append(notices, "The tray is not running, so there are no notifications.")
	}
	return notices
}
