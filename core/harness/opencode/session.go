package opencode

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"perch/core/agent"
	"perch/core/harness"
)

// stepGrace is how long a step that is due may take to begin.
const stepGrace = time.Minute

// session is what the database says of one, as of the last read.
type session struct {
	// activity is as of that read too.
	activity
	loaded, stale bool
	// resting is set while nothing but a new message can change its state.
	resting bool

	header
	// step is the agent's newest message, and queued the person's if that is newer still.
	step, queued message
	began        time.Time
	reply        string
	calls        []part
}

func (s *session) load(db store) (err error) {
	next := session{activity: s.activity, loaded: true}
	next.header, err = db.header(s.session)
	if err != nil {
		return err
	}
	foreign := false
	err = db.messages(s.session, func(m message) bool {
		foreign = m.Time.Created == 0 || m.Role != agent.User && m.Role != agent.Assistant
		switch {
		case m.Role == agent.Assistant:
			next.step = m
		case next.queued.id == "":
			next.queued = m
		}
		return next.step.id == "" && !foreign
	})
	if err != nil {
		return err
	}
	if foreign {
		return errSchema
	}
	if next.step == s.step && s.step.Time.Completed != 0 {
		next.began = s.began
		next.reply = s.reply
		next.calls = s.calls
	} else if err := next.loadStep(db); err != nil {
		return err
	}
	*s = next
	return nil
}

func (s *session) loadStep(db store) (err error) {
	s.began, err = db.created(s.step.Prompt)
	if err != nil {
		return err
	}
	parts, err := db.parts(s.step.id)
	for _, p := range parts {
		if p.isCall() {
			s.calls = append(s.calls, p)
		} else if p.said() && s.reply == "" {
			s.reply = harness.FirstLine(p.Text)
		}
	}
	return err
}

// task leaves out the stand-in that a session has until it is given a title.
func (s *session) task() string {
	if strings.HasPrefix(s.title, "New session - ") {
		return ""
	}
	return s.title
}

// why describes the session for the debug log.
func (s *session) why() string {
	return fmt.Sprintf("the last step in its database is completed: %t, with %d calls", s.step.Time.Completed != 0, len(s.calls))
}

// judge knows nothing of waits. It passes over whatever is older than the process: after a crash, the last step stays open for good.
func (s *session) judge(p *harness.Pass, born time.Time) harness.Verdict {
	created := s.step.Time.Created.Time()
	completed := s.step.Time.Completed.Time()
	queued := s.queued.Time.Created.Time()
	working := harness.Verdict{State: agent.Working, Since: s.began}
	ended := harness.Verdict{Since: completed, Finished: completed, Worked: completed.Sub(s.began)}
	idle := harness.Verdict{State: agent.Idle, Since: completed}
	switch {
	case s.version != "" && !strings.HasPrefix(s.version, "1."):
		p.Problem("perch does not know the records of OpenCode %.20s; a newer perch may", s.version)
		return harness.Unknown("This version of OpenCode keeps records that perch does not know")
	case created.After(born) && completed.IsZero():
		if i := slices.IndexFunc(s.calls, part.running); i >= 0 {
			working.Detail = s.calls[i].summary()
		}
		return working
	case queued.After(born) && queued.After(completed):
		working.Since = queued
		return s.betweenSteps(p, working, queued)
	case !created.After(born):
		return harness.Verdict{State: agent.Idle}
	case s.step.failure() != "":
		ended.State = agent.Failed
		ended.Detail = harness.FirstLine(s.step.failure())
		return ended
	case s.step.aborted(), s.step.Finish == "", slices.ContainsFunc(s.calls, part.refused):
		return idle
	case (len(s.calls) > 0 || s.step.Finish == "tool-calls" || !queued.IsZero()) && s.exited.Before(completed):
		return s.betweenSteps(p, working, completed)
	case p.Within(harness.FollowGrace, completed):
		p.Unsettled = true
		return working
	}
	ended.State = agent.Done
	ended.Detail = s.reply
	return ended
}

func (s *session) betweenSteps(p *harness.Pass, working harness.Verdict, since time.Time) harness.Verdict {
	switch {
	case s.cancelled.After(since):
		return harness.Verdict{State: agent.Idle, Since: s.cancelled}
	case p.Within(stepGrace, since):
		return working
	}
	return harness.Unknown("Its turn has stopped with no reply")
}
