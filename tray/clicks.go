package tray

import (
	"maps"
	"time"

	"perch/core/agent"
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
}

type verb int

const (
	verbNone verb = iota
	verbOpen
	verbAnswer
	verbNew
	verbMarkAllSeen
	verbPause
	verbResume
	verbLoginOn
	verbLoginOff
	verbSettings
	verbAbout
	verbQuit
	verbTell
)

func (a Actions) perform(c command) {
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
	case verbPause:
		a.Pause(c.pause)
	case verbResume:
		a.Resume()
	case verbLoginOn, verbLoginOff:
		a.SetLogin(c.verb == verbLoginOn)
	case verbSettings:
		a.Settings()
	case verbAbout:
		a.About()
	case verbQuit:
		a.Quit()
	case verbTell:
		a.Tell(c.title, c.body)
	}
}

// reaction is how long a person takes to notice that the line under the pointer has changed.
const reaction = 700 * time.Millisecond

// answerReaction is the same for an answer, which cannot be taken back.
const answerReaction = time.Second

const menuChanged = "The menu changed as you clicked"

// spot is a place that the pointer can rest on: a line of the menu, or of a submenu.
type spot struct {
	submenu *slot
	line    int
}

// nowhere is the spot of an item that takes no clicks.
var nowhere = spot{line: -1}

// aim knows what each spot means and what it meant a moment ago, so that a click
// meant for one line is never carried out on another that slid under the pointer.
type aim struct {
	commands map[spot]command
	// displaced is when a spot last lost something that could be clicked, or gained an answer.
	displaced map[spot]time.Time
}

func (a *aim) move(commands map[spot]command, now time.Time) {
	if a.displaced == nil {
		a.displaced = map[spot]time.Time{}
	}
	maps.DeleteFunc(a.displaced, func(_ spot, at time.Time) bool { return now.Sub(at) > 2*reaction })
	for at, was := range a.commands {
		if was.verb != verbNone && was != commands[at] {
			a.displaced[at] = now
		}
	}
	for at, is := range commands {
		if is.verb == verbAnswer && is != a.commands[at] {
			a.displaced[at] = now
		}
	}
	a.commands = commands
}

func (a *aim) hit(at spot, when time.Time) command {
	c := a.commands[at]
	if since := when.Sub(a.displaced[at]); c.verb != verbNone && since < reaction || c.verb == verbAnswer && since < answerReaction {
		return command{verb: verbTell, title: menuChanged, body: "Nothing was done. Please click again."}
	}
	return c
}
