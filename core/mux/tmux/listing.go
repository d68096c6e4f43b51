package tmux

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"perch/core/sys/text"
)

// Free text comes last. tmux escapes a newline in a session's name.
const (
	linkFormat = "pane #{pid} #{session_id} #{window_id} #{pane_id} #{pane_pid} " +
		"#{window_zoomed_flag} #{pane_in_mode} #{session_name}" + betweenNames + "#{?automatic-rename,,#{window_name}}"
	clientFormat = "client #{client_pid} #{session_id} #{pane_id} #{client_activity} " +
		"#{client_control_mode} #{focus-events} #{client_flags} #{client_name}"
	fieldsInLine = 9
	// betweenNames is printable, since tmux replaces a tab for a client that is not in UTF-8.
	betweenNames = " ::: "
)

// link is a pane as one session holds it. Grouped sessions and linked windows give a pane several.
type link struct {
	session, window, pane   string
	sessionName, windowName string
	pid                     int
	zoomed                  bool
	// inMode is set while copy mode or a chooser covers the pane.
	inMode bool
}

// target names the session too, or tmux (3.3a, 3.6a) may pick another member of its group.
func (l link) target() string { return l.session + ":" + l.window + "." + l.pane }

type client struct {
	name, session, pane  string
	pid                  int
	activity             time.Time
	focusEvents, focused bool
	// control is set for a client in control mode, such as iTerm2's `tmux -CC`.
	control bool
}

// listing is a server's panes, oldest session first, and its clients.
type listing struct {
	serverPID int
	links     []link
	clients   []client
}

func parseListing(out string) (listing, error) {
	var all listing
	for line := range strings.Lines(out) {
		f := strings.SplitN(strings.TrimSuffix(line, "\n"), " ", fieldsInLine)
		switch {
		case len(f) < fieldsInLine: // a hook of the person's may print too
		case f[0] == "pane":
			all.serverPID = number(f[1])
			sessionName, windowName, _ := strings.Cut(f[8], betweenNames)
			all.links = append(all.links, link{
				session: f[2], window: f[3], pane: f[4], pid: number(f[5]),
				zoomed: f[6] == "1", inMode: number(f[7]) > 0, sessionName: sessionName, windowName: windowName,
			})
		case f[0] == "client":
			all.clients = append(all.clients, client{
				pid: number(f[1]), session: f[2], pane: f[3], activity: time.Unix(int64(number(f[4])), 0),
				control: f[5] == "1", focusEvents: f[6] == "1", focused: slices.Contains(strings.Split(f[7], ","), "focused"), name: f[8],
			})
		}
	}
	if len(all.links) == 0 {
		return listing{}, fmt.Errorf("tmux listed no panes: %q", text.Cut(text.FirstLine(out), 80))
	}
	slices.SortStableFunc(all.links, func(a, b link) int { return cmp.Compare(number(a.session), number(b.session)) })
	return all, nil
}

func number(field string) int {
	n, _ := strconv.Atoi(strings.TrimPrefix(field, "$"))
	return n
}

func (all listing) where(keep func(link) bool) []link {
	var links []link
	for _, l := range all.links {
		if keep(l) {
			links = append(links, l)
		}
	}
	return links
}

func (all listing) client(name string) (client, error) {
	for _, c := range all.clients {
		if c.name == name {
			return c, nil
		}
	}
	return client{}, fmt.Errorf("the tmux client on %s has detached", name)
}
