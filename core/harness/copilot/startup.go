package copilot

import (
	"time"

	"perch/core/agent"
	"perch/core/harness"
	"perch/core/term/grid"
)

const (
	// dialogGrace is how long after a start a dialog can still come up.
	dialogGrace = 20 * time.Second
	// dialogPause paces the looks at a dialog that stays up. Its answer is also logged, which brings a look at once.
	dialogPause = 5 * time.Second
	// drawGrace is how long the screen may trail the log.
	drawGrace = 2 * time.Second
)

// startup reads the screen until the first prompt, since no file tells of the folder-trust dialog.
type startup struct {
	over             bool
	looking          bool
	lookedAt, logged time.Time
	readable         bool
	view             harness.View
}

func (s *startup) judge(p *harness.Pass, pr *process, otherwise harness.Verdict) harness.Verdict {
	if screen, arrived := p.News.Screens[pr.Ref]; arrived {
		s.looking, s.lookedAt, s.readable = false, p.Now, screen.Readable
		s.view = driver{}.View(harness.Display{Grid: grid.FromCapture(screen.Text)})
	}
	if p.Changed[pr.log.Path] {
		s.logged = p.Now
	}
	dialog := s.view.Shows == harness.ShowsDialog
	undrawn := s.readable && s.view.Shows == harness.ShowsOther && p.Within(startGrace, pr.Started)
	var pause time.Duration
	switch {
	case s.lookedAt.IsZero():
		p.Unsettled = true
	case undrawn, s.readable && p.Within(dialogGrace, pr.Started), dialog && p.Within(drawGrace, s.logged):
		pause = searchPause
	case dialog:
		pause = dialogPause
	default:
		s.over = true
	}
	// A dialog that has stood in silence is still the same.
	unchanged := pause == dialogPause && p.StaysSilent(pr.TTY, s.lookedAt)
	if !s.over && !s.looking && !unchanged && !p.Within(pause, s.lookedAt) {
		s.looking, p.Report.Screens = true, append(p.Report.Screens, pr.Ref)
	}
	switch {
	case dialog:
		return harness.Verdict{State: agent.Waiting, Need: agent.NeedDialog, Detail: s.view.Prompt.Summary, Since: pr.Started.Truncate(time.Second), Wait: "start-up"}
	case undrawn, s.lookedAt.IsZero():
		return harness.Unknown("Starting")
	}
	return otherwise
}
