// Package tray shows the list as an icon and a menu.
// What to show is a pure function of a snapshot; only systray.go and the system files call the tray library.
package tray

import (
	"context"
	"time"

	"perch/core/agent"
)

// Actions is what the menu asks of the rest of the program.
// Each may block: none is called on the goroutine that owns the menu.
type Actions struct {
	Open func(agent.ID)
	// Prompt reads what a waiting agent asks, and Answer chooses one of its options.
	Prompt      func(agent.Agent) (agent.Prompt, error)
	Answer      func(id agent.ID, fingerprint string, option int)
	New         func(dir string)
	MarkAllSeen func()
	// Pause takes zero for a pause that lasts until Resume.
	Pause    func(time.Duration)
	Resume   func()
	SetLogin func(on bool)
	Settings func()
	About    func()
	Quit     func()
	// Say prints a message, such as that there is no tray to show an icon in.
	Say func(message string)
	// Tell shows a message as a notification.
	Tell func(title, body string)
	// Report is told why the icon and the notifications have gone, and nil when that is over.
	Report func(error)
}

// Run shows the icon until ctx ends. Call it once, on the main goroutine.
// Where no icon can be shown it says so, and still returns only when ctx ends.
func Run(ctx context.Context, snapshots <-chan agent.Snapshot, actions Actions) error {
	show(ctx, actions, func(s surface) { serve(ctx, s, snapshots, actions) })
	<-ctx.Done()
	return nil
}

// serve owns the menu until ctx ends.
func serve(ctx context.Context, s surface, snapshots <-chan agent.Snapshot, actions Actions) {
	v := newView(ctx, s)
	var (
		latest       agent.Snapshot
		rested, aged <-chan time.Time
		incoming     = snapshots
		asked        = newPrompts(actions.Prompt)
		answered     = make(chan agent.ID)
		// unshown is set while a prompt that has been read waits for the next redraw of a long menu.
		unshown bool
	)
	draw := func() (reworded int) {
		now := time.Now()
		asked.follow(ctx, latest)
		reworded = v.draw(render(latest, asked.known, now), now)
		aged, unshown = nil, false
		if len(latest.Agents) > 0 {
			aged = time.After(ageStep(len(latest.Agents)))
		}
		return reworded
	}
	for {
		select {
		case snapshot, ok := <-incoming:
			incoming = nil
			if ok {
				latest = snapshot
				rested = time.After(redrawGap(len(latest.Agents), draw()))
			}
		case <-rested:
			incoming = snapshots
			if unshown && len(snapshots) == 0 {
				draw()
			}
		case <-aged:
			asked.forget(func(_ wait, p agent.Prompt) bool { return len(p.Options) == 0 })
			draw()
		case r := <-asked.arrived:
			asked.known[r.wait] = &r.prompt
			if unshown = true; incoming != nil || !agent.IsCrowd(len(latest.Agents)) {
				draw()
			}
		case id := <-answered:
			// A set of questions has its next page in the same wait.
			asked.forget(func(w wait, _ agent.Prompt) bool { return w.agent == id })
			draw()
		case c := <-v.clicks:
			go func(does command) {
				if actions.perform(does); does.verb == verbAnswer {
					select {
					case answered <- does.agent:
					case <-ctx.Done():
					}
				}
			}(v.meaning(c))
		case <-s.severed():
			s.rejoin()
		case <-ctx.Done():
			return
		}
	}
}

// redrawGap merges a flurry of changes into few redraws. After each the panel fetches the whole menu, so a long one
// rests in proportion to what changed, which also leaves the person time to aim.
func redrawGap(rows, reworded int) time.Duration {
	const eachLine, shortest, longest = 60 * time.Millisecond, 100 * time.Millisecond, 5 * time.Second
	if !agent.IsCrowd(rows) {
		return shortest
	}
	return min(max(time.Duration(reworded)*eachLine, shortest), longest)
}

// ageStep is how often an unchanged list is drawn for its ages. The panel fetches the whole menu for each new label,
// so the cost grows with the square of the rows.
func ageStep(rows int) time.Duration {
	if agent.IsCrowd(rows) {
		return 5 * time.Minute
	}
	return time.Minute
}
