package act

// This file is `send --when-done`: a message is held, and a process of its own sends it once the turn has finished well.

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"os"
	"slices"
	"strings"
	"time"

	"perch/core/act/start"
	"perch/core/act/steer"
	"perch/core/agent"
	"perch/core/agent/action"
	"perch/core/harness"
	"perch/core/store/state"
	"perch/core/sys/proc"
	"perch/core/sys/text"
)

const (
	openingWidth = 80
	// wakeLimit is how long an agent may look idle between the end of what it waited for and the turn that follows.
	wakeLimit = 10 * time.Second
	// finishLimit is how long the list may show a finish that the gate does not find.
	finishLimit = time.Minute
)

var (
	errFailed      = errors.New("its turn failed")
	errUnfinished  = errors.New("its turn was interrupted or refused")
	errDenied      = errors.New("something that it asked for was refused")
	errOvertaken   = errors.New("it was given another message, and perch did not see the turn before that finish")
	errOtherTalk   = errors.New("it has moved on to another conversation")
	errNotFinished = errors.New("perch could not confirm that its turn has finished")
	errNotHeld     = errors.New("no message is held for it")
)

// hold checks now that this caller may send the message. An agent that is free gets it at once.
func (l Local) hold(ctx context.Context, a agent.Agent, r action.Request) (result action.Result, err error) {
	message := steer.Message{Text: string(r.Text), Raw: r.Raw}
	a, err = l.Gate.MaySend(ctx, a, message)
	// A reply may have yet to reach the disk, and may ask something.
	if young := lateReply - time.Since(a.Since); err == nil && a.State == agent.Idle && a.Reply() == "" && young > 0 {
		l.Feed.until(ctx, min(young, lateReply), a, func(a agent.Agent) bool { return a.State != agent.Idle })
		a, err = l.Gate.MaySend(ctx, a, message)
	}
	if err != nil {
		return result, err
	}
	if a.State == agent.Failed || a.Stalled == agent.StallRefused {
		return result, agent.Refuse("its last turn did not finish well, and no other is under way; without --when-done the message goes now")
	}
	free := a.Local.FirstPrompt == "" && (a.State == agent.Idle || a.State == agent.Done) && a.Reply() != agent.ReplyAsks
	held := state.HeldMessage{
		Delivery: state.Delivery{Held: true}, Opening: text.Fit(text.Mask(message.Text), openingWidth), Raw: r.Raw,
		Name: a.Name, SessionID: a.SessionID, Queued: time.Now().UTC(),
	}
	err = l.update(func(s *state.State) error {
		if _, taken := s.Held[a.ID]; taken {
			return agent.Refuse("perch still has an earlier message for it; `perch send --cancel %s` prints and drops that", a.ID)
		}
		if free {
			return nil
		}
		err := l.State.KeepHeld(a.ID, r.Text)
		if err == nil {
			s.SetHeld(a.ID, held)
		}
		return err
	})
	if err != nil {
		return result, err
	}
	if free {
		r.Op = action.Send
		return l.Do(ctx, a, r)
	}
	if err := l.Launcher().StartSender(start.HeldSenderCommand, a.ID); err != nil {
		_, undoErr := l.cancelHeld(a.ID)
		return result, errors.Join(fmt.Errorf("cannot start the perch that would hold it: %w", err), undoErr)
	}
	return action.Result{Held: true}, nil
}

// update is State.Update for a change that can fail.
func (l Local) update(change func(*state.State) error) error {
	var failure error
	err := l.State.Update(func(s *state.State) { failure = change(s) })
	return cmp.Or(err, failure)
}

// cancelHeld returns a message that is held or was handed back, and drops it.
func (l Local) cancelHeld(id agent.ID) (message string, err error) {
	err = l.update(func(s *state.State) (err error) {
		held, found := s.Held[id]
		switch {
		case !found:
			return errNotHeld
		case held.Typing && l.senderRuns(held):
			return errors.New("it is being typed just now")
		}
		message, err = l.State.HeldText(id)
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
		delete(s.Held, id)
		return nil
	})
	if err != nil {
		return "", err
	}
	l.dropHeldText(id)
	return strings.TrimSpace(text.Block(message)), nil
}

// dropHeldText follows the write that removed the record, and spares the text of a message that has been held since.
func (l Local) dropHeldText(id agent.ID) {
	logUnsaved(l.update(func(s *state.State) error {
		if _, held := s.Held[id]; held {
			return nil
		}
		return l.State.DropHeld(id)
	}))
}

func (l Local) senderRuns(held state.HeldMessage) bool {
	_, err := proc.Find(l.Gate.Table, proc.Ref{PID: held.PID, Start: held.Start})
	return held.PID != 0 && !errors.Is(err, proc.ErrGone)
}

// Addressees returns the agents that perch has a message for, as they were named then. Some may have left the list.
func (l Local) Addressees() (list agent.Snapshot) {
	stored, _ := l.State.Load() // a file that cannot be read names none
	for id, held := range stored.Held {
		list.Agents = append(list.Agents, agent.Agent{ID: id, Name: held.Name})
	}
	return list
}

// handBack gives up an agent's held message, if it has one, since its turn has been turned from its course.
func (l Local) handBack(a agent.Agent, why error) {
	if stored, _ := l.State.Load(); !stored.Held[a.ID].Held {
		return
	}
	logUnsaved(l.State.Update(func(s *state.State) {
		if !s.Held[a.ID].Typing {
			s.HandBack(a.ID, why.Error(), time.Now())
		}
	}))
}

// ReplaceSender starts a sender for a held message whose own has ended.
func (l Local) ReplaceSender(id agent.ID) {
	if err := l.Launcher().StartSender(start.HeldSenderCommand, id); err != nil {
		slog.Warn("cannot start the sender of a held message", "agent", id, "error", err)
	}
}

// heldSender is the one process that may send a held message.
type heldSender struct {
	Local
	id   agent.ID
	held state.HeldMessage
	// unfinishedAt is set from when the turn may have ended badly, until it is seen to have a reply.
	// A message since then began another turn, which the held one was not written for.
	unfinishedAt time.Time
	// saidSince returns the person's turns since a time: messages, answers and refusals.
	saidSince func(agent.Agent, time.Time) []agent.Turn
	// pending is set if the agent was last seen at work waiting for something of its own.
	pending bool
}

// SendHeld sends an agent's held message once its turn has finished well, or hands it back.
// If this process is ended before it types, the message stays held for another.
func (l Local) SendHeld(ctx context.Context, id agent.ID) (err error) {
	began := time.Now()
	defer func() { logOutcome("held message", agent.Agent{ID: id}, began, err) }()
	s := &heldSender{Local: l, id: id, saidSince: func(a agent.Agent, then time.Time) []agent.Turn { return l.Gate.SaidSince(ctx, a, then) }}
	if err := s.takeOn(); err != nil {
		return err
	}
	var finish agent.Agent
	failure := whenReady(ctx, l.Feed(ctx), id, s.readiness, func(a agent.Agent) (again bool, err error) {
		finish, err = s.send(ctx, a)
		return errors.Is(err, errNotFinished), err
	})
	if ctx.Err() != nil && failure != nil && !s.held.Typing {
		return failure
	}
	err = s.change(func(stored *state.State) {
		if failure != nil {
			stored.HandBack(id, withoutText(action.Send, failure), time.Now())
			return
		}
		delete(stored.Held, id)
		// The list may show that finish for a moment longer.
		stored.Look(finish.Since.Add(time.Millisecond), id)
	})
	if errors.Is(err, errNotHeld) {
		return nil // it was cancelled, or handed back by another
	}
	if err == nil && failure == nil {
		l.dropHeldText(id)
	}
	// A running perch reads the outcome now, and so does not take the end of this process for a crash.
	_, _ = l.Feed.Now(ctx)
	return errors.Join(failure, err)
}

// takeOn lets one process at a time have the message, and none after one has begun to type.
func (s *heldSender) takeOn() error {
	self, err := s.Gate.Table.Get(os.Getpid())
	if err != nil {
		return err
	}
	return s.update(func(stored *state.State) error {
		s.held = stored.Held[s.id]
		if !s.held.Held || s.held.Typing || s.senderRuns(s.held) {
			return errNotHeld
		}
		if s.held.Senders > 0 {
			s.unfinishedAt = s.held.Queued
		}
		s.held.PID = self.PID
		s.held.Start = self.Start
		s.held.Senders++
		stored.SetHeld(s.id, s.held)
		return nil
	})
}

func (s *heldSender) has(stored *state.State) bool {
	now := stored.Held[s.id]
	return now.Held && now.PID == s.held.PID && now.Start == s.held.Start
}

// change applies only while the message is still this sender's.
func (s *heldSender) change(apply func(*state.State)) error {
	return s.update(func(stored *state.State) error {
		if !s.has(stored) {
			return errNotHeld
		}
		apply(stored)
		return nil
	})
}

func (s *heldSender) readiness(a agent.Agent, _ bool) readiness {
	if a.HeldMessage == "" {
		if stored, err := s.State.Load(); err == nil && !s.has(&stored) {
			return readiness{obstacle: errNotHeld}
		}
	}
	strayed := s.strayed(a)
	switch {
	// A row can be missing for a moment, as when the running perch is restarted.
	case a.ID == "":
		return readiness{obstacle: agent.ErrEnded, limit: wakeLimit}
	case a.State.Ended():
		return readiness{obstacle: agent.ErrEnded}
	case strayed != nil:
		return readiness{obstacle: strayed}
	case a.Reply() != "":
		s.unfinishedAt = time.Time{}
		if a.Reply() == agent.ReplyAsks {
			return readiness{}
		}
		return readiness{ready: true, obstacle: errNotFinished, limit: finishLimit}
	case a.State == agent.Working:
		s.pending = a.Pending.On != ""
		return readiness{}
	case a.State != agent.Idle && a.State != agent.Failed:
		return readiness{}
	case a.Since.Before(s.held.Queued):
		s.unfinishedAt = cmp.Or(s.unfinishedAt, s.held.Queued)
	default:
		s.unfinishedAt = cmp.Or(s.unfinishedAt, a.Since)
	}
	switch {
	case a.State == agent.Failed:
		return readiness{obstacle: errFailed, limit: lateReply}
	case s.pending:
		return readiness{obstacle: errUnfinished, limit: wakeLimit}
	}
	return readiness{obstacle: errUnfinished, limit: lateReply}
}

// strayed says why a reply is not the one that the message was written to follow.
func (s *heldSender) strayed(a agent.Agent) error {
	switch {
	case a.Reply() == "":
		return nil
	case s.held.SessionID != "" && a.SessionID != s.held.SessionID:
		return errOtherTalk
	case !s.unfinishedAt.IsZero() && len(s.saidSince(a, s.unfinishedAt)) > 0:
		return errOvertaken
	// Only the records tell of a No in the agent's own terminal. A question can stand for hours, so they are not read until after it.
	case a.Reply() == agent.ReplyPlain && slices.ContainsFunc(s.saidSince(a, s.held.Queued), harness.IsRefusal):
		return errDenied
	}
	return nil
}

// send returns the row as the gate found it. Its error is errNotFinished only if nothing was typed.
func (s *heldSender) send(ctx context.Context, a agent.Agent) (finish agent.Agent, err error) {
	message, err := s.State.HeldText(s.id)
	if err != nil {
		return a, err
	}
	var early bool
	_, err = s.Gate.Send(ctx, a, steer.Message{Text: message, Raw: s.held.Raw, Patience: steer.ServedPatience, AtRest: func(now agent.Agent) error {
		finish = now
		early = now.Reply() != agent.ReplyPlain
		if early {
			return errNotFinished
		}
		if err := s.strayed(now); err != nil {
			return err
		}
		return s.setTyping(true)
	}})
	if early {
		return finish, cmp.Or(s.setTyping(false), errNotFinished)
	}
	return finish, err
}

func (s *heldSender) setTyping(typing bool) error {
	if s.held.Typing == typing {
		return nil
	}
	s.held.Typing = typing
	return s.change(func(stored *state.State) { stored.SetHeld(s.id, s.held) })
}
