package tray

import (
	"log/slog"
	"maps"
	"time"

	"perch/core/agent"
	"perch/core/agent/action"
)

// command is what a click means.
type command struct {
	verb        verb
	agent       agent.ID
	pause       time.Duration
	title, body string
	fingerprint string
	option      int
	dir         string
	// op, since and muted are as in an action.Request.
	op    action.Op
	since time.Time
	muted bool
}

// verb is spelled out for the log.
type verb string

const (
	verbNone        verb = ""
	verbOpen        verb = "open"
	verbAnswer      verb = "answer"
	verbNew         verb = "new"
	verbMarkAllSeen verb = "mark all seen"
	verbMark        verb = "mark"
	verbPause       verb = "pause"
	verbUnpause     verb = "resume"
	verbLoginOn     verb = "login on"
	verbLoginOff    verb = "login off"
	verbSettings    verb = "settings"
	verbSelfTest    verb = "self-test"
	verbAbout       verb = "about"
	verbQuit        verb = "quit"
	verbTell        verb = "tell"
)

func (a Actions) perform(c command) {
	slog.Info("menu clicked", "does", c.verb, "agent", c.agent)
	switch c.verb {
	case verbNone:
	case verbOpen:
		a.Open(c.agent)
	case verbAnswer:
		a.Answer(c.agent, c.fingerprint, c.option)
	case verbNew:
		a.New(c.dir)
	case verbMarkAllSeen:
		a.MarkAllSeen()
	case verbMark:
		a.Mark(c.agent, c.request())
	case verbPause:
		a.Pause(c.pause)
	case verbUnpause:
		a.Resume()
	case verbLoginOn, verbLoginOff:
		a.SetLogin(c.verb == verbLoginOn)
	case verbSettings:
		a.Settings()
	case verbSelfTest:
		a.SelfTest()
	case verbAbout:
		a.About()
	case verbQuit:
		a.Quit()
	case verbTell:
		a.Tell(c.title, c.body)
	}
}

// reactionTime is how long a person takes to notice that the line under the pointer has changed.
const reactionTime = 700 * time.Millisecond

// answerReactionTime is the same for an answer, which cannot be taken back.
const answerReactionTime = time.Second

const menuChanged = "The menu changed as you clicked"

// position is a place that the pointer can rest on: a line of the menu, or of a submenu.
type position struct {
	submenu *slot
	line    int
}

// nowhere is the position of an item that takes no clicks.
var nowhere = position{line: -1}

// clickGuard knows what each position means and what it meant a moment ago, so that a click
// meant for one line is never carried out on another that slid under the pointer.
type clickGuard struct {
	commands map[position]command
	// changedAt is when a position last lost something that could be clicked, or gained an answer.
	changedAt map[position]time.Time
}

func (g *clickGuard) update(commands map[position]command, now time.Time) {
	if g.changedAt == nil {
		g.changedAt = map[position]time.Time{}
	}
	maps.DeleteFunc(g.changedAt, func(_ position, at time.Time) bool { return now.Sub(at) > 2*reactionTime })
	for at, was := range g.commands {
		if was.verb != verbNone && was != commands[at] {
			g.changedAt[at] = now
		}
	}
	for at, is := range commands {
		if is.verb == verbAnswer && is != g.commands[at] {
			g.changedAt[at] = now
		}
	}
	g.commands = commands
}

func (g *clickGuard) resolve(at position, when time.Time) command {
	c := g.commands[at]
	if since := when.Sub(g.changedAt[at]); c.verb != verbNone && since < reactionTime || c.verb == verbAnswer && since < answerReactionTime {
		slog.Info("menu click ignored", "reason", "the line had just changed")
		return command{verb: verbTell, title: menuChanged, body: "Nothing was done. Please click again."}
	}
	return c
}
