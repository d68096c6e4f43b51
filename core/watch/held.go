package watch

// This file follows held messages and the processes that send them.

import (
	"fmt"
	"time"

	"perch/core/agent"
	"perch/core/store/state"
	"perch/core/sys/proc"
)

// mostSenders bounds the starts of a sender that keeps ending.
const mostSenders = 5

// followHeld marks the rows whose finish a held message will answer, and tells of each message that nothing will send.
func (w *Watcher) followHeld(now time.Time, found *findings) {
	replaced := map[proc.Ref]time.Time{}
	for id, held := range w.stateFile.current.Held {
		followed := held.Held && w.keepSender(now, id, held, replaced, found)
		for i := range found.sightings {
			if found.sightings[i].ID == id {
				found.sightings[i].Local.Followed = followed
			}
		}
		if followed {
			continue
		}
		news := "waits until perch is started, as the one that held it has ended"
		if failure := w.stateFile.current.Held[id].Failure; failure != "" {
			news = "is handed back: " + failure
		}
		message := fmt.Sprintf("the message for %s %s. `perch send --cancel %s` prints and drops it; it is in %s", held.Name, news, id, w.State.HeldPath(id))
		found.problems = append(found.problems, agent.Problem{Source: agent.HandedBack, Message: message})
	}
	w.replaced = replaced
}

// keepSender reports whether a process stands by to send a message. It replaces one that has ended, or else hands the message back.
func (w *Watcher) keepSender(now time.Time, id agent.ID, held state.HeldMessage, replaced map[proc.Ref]time.Time, found *findings) bool {
	sender := proc.Ref{PID: held.PID, Start: held.Start}
	if w.alive(state.Run{PID: held.PID, Start: held.Start}) {
		found.processes = append(found.processes, sender)
		return true
	}
	started, starting := w.replaced[sender]
	switch {
	case held.PID == 0:
		started = held.Queued
	case held.Typing:
		w.handBack(now, id, held, "perch ended while it typed, so look whether it has arrived")
		return false
	case w.StartSender == nil:
		return false
	case !starting && held.Senders < mostSenders:
		started = now
		go w.StartSender(id)
	}
	if now.Sub(started) >= senderGrace {
		w.handBack(now, id, held, "no perch could be kept running to send it")
		return false
	}
	replaced[sender] = started
	found.again = agent.Earliest(found.again, started.Add(senderGrace))
	return true
}

// handBack leaves a message alone that has changed since it was read.
func (w *Watcher) handBack(now time.Time, id agent.ID, held state.HeldMessage, why string) {
	w.save(func(stored *state.State) {
		if stored.Held[id] == held {
			stored.HandBack(id, why, now)
		}
	})
}
