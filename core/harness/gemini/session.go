package gemini

import (
	"cmp"
	"fmt"
	"time"

	"perch/core/agent"
	"perch/core/harness"
	"perch/core/sys/files"
)

const (
	// A title that says Ready counts only this long after the prompt, and after the last record, since it lags behind both.
	promptLag, recordLag = time.Second, 250 * time.Millisecond
	// afterglow is how long after a reply the title is still followed, in case Ready was a flicker.
	afterglow = 2 * time.Second
	// unendedGrace is how long Ready must last to end a turn that has no end in the chat.
	unendedGrace = 3 * time.Second
	// startGrace is how long a start may still bring up a dialog, and how long a silent terminal is asked again.
	startGrace = 10 * time.Second
)

// session is a process, its chat and its terminal.
type session struct {
	process
	terminal
	chatID string
	chat   chat
	// doubtful is set when several chats could be its own.
	doubtful bool
	// first is the chat that it was last found to have begun with, and contested is set once it has been doubtful.
	first     string
	contested bool
	// verdict stands while the next waits for the terminal. It is final for the turn that is settled.
	verdict harness.Verdict
	settled turn
	// blockedAt is when the title was first seen to ask for the person.
	blockedAt time.Time
	// asked is the last prompt that was read since then.
	asked asked
	// restedAt is when the title last said Ready to a turn with no end. It takes two such titles to stop asking.
	restedAt time.Time
	// stirredAt is when something was last typed in any session of its folder. One with no chat of its own goes by that.
	stirredAt time.Time
	// started is set once no start-up dialog can come.
	started bool
	// told is set once the terminal has shown a state.
	told bool
}

func (s *session) follow(f chatFile) {
	if f.path != s.chat.tail.Path {
		s.chatID, s.chat = f.SessionID, chat{tail: files.Tail{Path: f.path}}
	}
}

func (s *session) judge(p *harness.Pass) harness.Verdict {
	if path := s.chat.tail.Path; path != "" {
		if p.Paths = append(p.Paths, path); !s.chat.tail.Begun() || p.Changed[path] {
			s.chat.read()
		}
	}
	s.hear(p, s.Ref)
	if next, known := s.next(p); known {
		s.verdict = next
	} else {
		p.Unsettled = true
	}
	if s.verdict.State == "" {
		return harness.Unknown("Starting")
	}
	return s.verdict
}

func (s *session) next(p *harness.Pass) (v harness.Verdict, known bool) {
	t := s.chat.turn
	// A resumed conversation's last turn is no news.
	if t.at.Before(s.Started) {
		t = turn{}
	}
	switch {
	case s.contained:
		return harness.Unknown(harness.Contained), true
	case s.wrapper && p.Within(longestStart, s.Started):
		return harness.Unknown("Starting"), true
	case s.wrapper:
		return harness.Unknown("perch sees no process that does its work, as when that is in a sandbox's container"), true
	case s.headless:
		return harness.Verdict{State: agent.Working, Since: s.Started.Truncate(time.Second)}, true
	}
	// A prompt in its arguments is run behind the trust dialog.
	if s.started = s.started || t.last != nothing && !s.prompted; !s.started {
		if !s.look(p, s.Started) {
			return s.verdict, false
		}
		if v, starting := s.starting(p, t); starting {
			return v, true
		}
	}
	switch {
	case s.chatID == "" || s.chat.err != nil:
		if !s.doubtful {
			p.Problems = append(p.Problems, fmt.Sprintf("process %d keeps no chat file that perch can read in %s, as may happen with a new version", s.PID, s.home))
		}
		if s.verdict.Detail == s.whyNoChat() && !p.Within(afterglow, s.stirredAt) {
			return s.verdict, true
		}
		return s.underWay(p, turn{})
	case s.chat.strange:
		p.Problems = append(p.Problems, s.chat.tail.Path+" is in a form that perch does not know; a newer perch may")
		return harness.Unknown("This version of Gemini CLI keeps records that perch does not know"), true
	case t.last == failed:
		return harness.Verdict{State: agent.Failed, Detail: t.text, Since: t.at, Finished: t.at, Worked: t.worked()}, true
	case t.last == nothing, t.last == cancelled:
		return harness.Verdict{State: agent.Idle, Since: cmp.Or(t.at, s.Started.Truncate(time.Second))}, true
	case t == s.settled:
		return s.verdict, true
	}
	return s.underWay(p, t)
}

func (t turn) worked() time.Duration { return t.at.Sub(cmp.Or(t.began, t.at)) }

// starting goes by the screen, since the title says Ready at a start-up dialog.
func (s *session) starting(p *harness.Pass, t turn) (v harness.Verdict, starting bool) {
	if s.dialog != "" {
		return harness.Verdict{State: agent.Waiting, Need: agent.NeedDialog, Detail: s.dialog, Wait: s.dialog, Since: s.Started.Truncate(time.Second)}, true
	}
	undrawn := s.screen.Readable && s.shown.Shows == harness.ShowsOther && t.last == nothing && s.verdict.State != agent.Idle
	if (undrawn || s.chatID == "" && !s.doubtful) && p.Within(longestStart, s.Started) {
		return harness.Unknown("Starting"), true
	}
	s.started = !p.Within(startGrace, s.Started)
	return v, false
}
