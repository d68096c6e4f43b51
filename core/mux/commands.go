package mux

// tmux and perch's own host take the same commands. What the two adapters do alike is here.

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"
	"strings"

	"perch/core/agent"
)

const (
	// ownSession holds the windows that perch opens.
	ownSession = "perch"
	// A session with no client is 80x24 unless told, which cuts an agent's prompts short.
	ownColumns, ownRows = "200", "50"
	// tagOption lives and dies with its pane, so no record of perch's can name a pane of a later server.
	tagOption = "@perch_layout"
)

// Commands runs commands of tmux's language on one server, and returns what they print.
type Commands func(ctx context.Context, args ...string) (string, error)

// Capture is that of a Capturer.
func (run Commands) Capture(ctx context.Context, pane string) (string, error) {
	screen, err := run(ctx, "capture-pane", "-p", "-e", "-t", pane)
	return strings.TrimSuffix(screen, "\n"), err
}

// Titles is that of a Titled, with the ids of panes for keys. No title holds a newline.
func (run Commands) Titles(ctx context.Context) (map[string]string, error) {
	out, err := run(ctx, "list-panes", "-a", "-F", "#{pane_id} #{pane_title}")
	titles := map[string]string{}
	for line := range strings.Lines(out) {
		id, title, _ := strings.Cut(strings.TrimSuffix(line, "\n"), " ")
		titles[id] = title
	}
	return titles, err
}

// Windows does the work of a Tiler on one server, which may not be running yet.
type Windows struct {
	Kind agent.PlaceKind
	Run  Commands
	// Refused reports whether an error is the server's answer, after which it is certain that no pane was made.
	Refused func(error) bool
	// NotRunning reports whether an error means that there is no server.
	NotRunning func(error) bool
	// SessionOption is the name and the value of an option for perch's own session, if it needs one.
	SessionOption []string
	// Session, if set, is the target of an existing session that takes the windows in place of perch's own.
	Session string
}

// Open returns the id of the new window's pane.
func (w Windows) Open(ctx context.Context, title string, argv []string) (string, error) {
	name := literal(strings.ReplaceAll(title, "#", "##"))
	pane, err := w.open(ctx, name, argv)
	// tmux 3.7 refuses a name that could be read as a target.
	if w.Refused(err) && strings.Contains(err.Error(), "invalid window name") {
		return w.open(ctx, strings.NewReplacer(".", "_", ":", "_", "#", "_").Replace(literal(title)), argv)
	}
	return pane, err
}

func (w Windows) open(ctx context.Context, name string, argv []string) (string, error) {
	window := append([]string{"-n", name}, paneArgs(argv)...)
	if w.Session != "" {
		return w.paneIn(w.Run(ctx, append([]string{"new-window", "-t", w.Session}, window...)...))
	}
	add := append([]string{"new-window", "-t", "=" + ownSession + ":"}, window...)
	create := slices.Concat([]string{"new-session", "-s", ownSession, "-x", ownColumns, "-y", ownRows}, window)
	if w.SessionOption != nil {
		create = slices.Concat(create, []string{";", "set-option", "-t", "=" + ownSession + ":"}, w.SessionOption)
	}
	// Another launch may make the session between the first two.
	var failure error
	for _, args := range [][]string{add, create, add} {
		out, err := w.Run(ctx, args...)
		if !w.Refused(err) {
			return w.paneIn(out, err)
		}
		// With no session, the reason is new-session's. With one, it is the last new-window's.
		if args[0] == "new-session" || failure != nil && strings.Contains(failure.Error(), "duplicate session") {
			failure = err
		}
	}
	return "", failure
}

// OpenTab is that of a Tiler.
func (w Windows) OpenTab(ctx context.Context, tab Tab) (agent.Place, error) {
	direction := "-h"
	if tab.Rows {
		direction = "-v"
	}
	panes := make([]string, len(tab.Panes))
	for i, tile := range tab.Panes {
		var err error
		if i == 0 {
			panes[i], err = w.Open(ctx, tab.Title, tile.Argv)
		} else {
			// The last pane holds the room of all that are still to come.
			size := fmt.Sprintf("%.0f%%", math.Round(100*shareOf(tab.Panes[i:])/shareOf(tab.Panes[i-1:])))
			split := append([]string{"split-window", direction, "-l", size, "-t", panes[i-1]}, paneArgs(tile.Argv)...)
			panes[i], err = w.paneIn(w.Run(ctx, split...))
		}
		if err == nil {
			err = w.tag(ctx, panes[i], tab.Tag)
		}
		if err != nil {
			return agent.Place{}, err
		}
	}
	_, err := w.Run(ctx, "select-pane", "-t", panes[tab.Focus])
	return agent.Place{Kind: w.Kind, Target: ownSession + ":" + panes[tab.Focus]}, err
}

// tag also keeps the pane open if its command fails, so that the error can be read. tmux before 3.2 refuses that.
func (w Windows) tag(ctx context.Context, pane, tag string) error {
	setTag := []string{"set-option", "-p", "-t", pane, tagOption, tag}
	_, err := w.Run(ctx, append(setTag, ";", "set-option", "-p", "-t", pane, "remain-on-exit", "failed")...)
	if w.Refused(err) {
		_, err = w.Run(ctx, setTag...)
	}
	return err
}

// Tagged returns the ids of the panes that bear a tag.
func (w Windows) Tagged(ctx context.Context, tag string) (panes []string, err error) {
	out, err := w.Run(ctx, "list-panes", "-a", "-F", "#{"+tagOption+"} #{pane_id}")
	if w.NotRunning(err) {
		return nil, nil
	}
	for line := range strings.Lines(out) {
		// A pane is listed once for each session that holds it.
		if id, ok := strings.CutPrefix(strings.TrimSpace(line), tag+" "); ok && !slices.Contains(panes, id) {
			panes = append(panes, id)
		}
	}
	return panes, err
}

// CloseTagged is that of a Tiler. It makes one call, since the caller may be in one of the panes.
func (w Windows) CloseTagged(ctx context.Context, tag string) error {
	panes, err := w.Tagged(ctx, tag)
	if err != nil || len(panes) == 0 {
		return err
	}
	var args []string
	for _, id := range panes {
		args = append(args, ";", "kill-pane", "-t", id)
	}
	_, err = w.Run(ctx, args[1:]...)
	return err
}

// paneArgs ends a command that makes a pane. With two words or more, the server uses no shell.
func paneArgs(argv []string) []string {
	args := []string{"-d", "-P", "-F", "made #{pane_id}", "--"}
	for _, arg := range argv {
		args = append(args, literal(arg))
	}
	return args
}

// paneIn finds what paneArgs asked for. A hook of the person's may print too.
func (w Windows) paneIn(out string, err error) (string, error) {
	for line := range strings.Lines(out) {
		if id, ok := strings.CutPrefix(strings.TrimSpace(line), "made "); ok {
			return id, nil
		}
	}
	return "", cmp.Or(err, fmt.Errorf("%s named no new pane: %q", w.Kind, out))
}

// literal keeps a final semicolon of an argument from ending the command.
func literal(arg string) string {
	if rest, ok := strings.CutSuffix(arg, ";"); ok {
		return rest + `\;`
	}
	return arg
}

func shareOf(tiles []Tile) (sum float64) {
	for _, tile := range tiles {
		sum += tile.Share
	}
	return sum
}
