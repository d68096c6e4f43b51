package tmux

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"perch/core/mux"
	"perch/core/sys/proc"
)

const (
	// messageTime is in milliseconds. tmux's own 750 is too short for a sentence, and any key ends it.
	messageTime = "4000"
	// markOption holds a format that is true for a marked window. The person's own format expands it with T:.
	markOption = "@perch_needs"
	// markFormat takes the panes, as in -12-34-, and a deadline. Since tmux checks that, a mark lapses even if perch is killed.
	markFormat = "#{&&:#{m:*1*,#{P:#{m:*-#{pane_pid}-*,%s}}},#{e|<:%%s,%d}}"
	// markSlack is how late a refresh of the status line may be.
	markSlack = 5 * time.Second
)

var (
	_ mux.Commander = (*Mux)(nil)
	_ mux.Session   = (*pane)(nil)
)

// command is one of run-shell's, or of a #() in a format.
type command struct {
	server server
	// session is like $3, and empty for a command that belongs to none.
	session string
	process proc.Process
}

// CommandOf implements mux.Commander. A pane gets a session of processes to itself, and a command stays in the server's.
func (m *Mux) CommandOf(p proc.Process) mux.Command {
	env, _ := m.table.Env(p.PID, "TMUX")
	rest, session := cutLastField(env["TMUX"])
	_, pid := cutLastField(rest)
	holder, err := m.table.Get(number(pid))
	if err != nil || !holder.Mine || holder.Session != p.Session || !mux.Named(holder, string(kind)) {
		return nil
	}
	c := command{process: p, server: server{
		Mux: m, process: mux.Server{Process: holder, Kind: kind, Table: m.table}, socket: findSocket(m.table, holder, p),
	}}
	if session != "-1" {
		c.session = "$" + session
	}
	return c
}

// Alone allows for tmux's `sh -c`, which may stay as the parent of a single command.
func (c command) Alone() bool {
	if c.process.Parent == c.server.process.PID {
		return true
	}
	shell, err := c.server.table.Get(c.process.Parent)
	args, _ := c.server.table.Args(c.process.Parent)
	if err != nil || shell.Parent != c.server.process.PID || len(args) != 3 || args[1] != "-c" {
		return false
	}
	line := strings.NewReplacer(">&", "", "&>", "").Replace(args[2])
	return !strings.ContainsAny(line, ";&|(`\n")
}

// Clients lets tmux choose the last, since it lists the times of keys only to the second.
func (c command) Clients(ctx context.Context) (last int, all []int, err error) {
	out, err := c.server.run(ctx, "display-message", "-p", "-t", c.session+":", "last #{client_pid}", ";", "list-clients", "-F", "one #{client_pid}")
	for line := range strings.Lines(out) {
		switch label, pid, _ := strings.Cut(strings.TrimSpace(line), " "); label {
		case "last":
			last = number(pid)
		case "one":
			all = append(all, number(pid))
		}
	}
	return last, all, err
}

func (c command) Tell(ctx context.Context, pid int, message string) error {
	all, err := c.server.list(ctx)
	if err != nil {
		return err
	}
	i := slices.IndexFunc(all.clients, func(c client) bool { return c.pid == pid })
	if i < 0 {
		return fmt.Errorf("tmux has no client with the pid %d", pid)
	}
	// The message is a format and a pattern for strftime. The last space keeps a semicolon from ending the command.
	escaped := strings.NewReplacer("#", "##", "%", "%%").Replace(message) + " "
	_, err = c.server.run(ctx, "display-message", "-d", messageTime, "-c", all.clients[i].name, "--", escaped)
	return err
}

func (c command) Mark(ctx context.Context, firsts []int) error {
	out, err := c.server.run(ctx, "display-message", "-p", "-t", c.session+":", "#{status-interval} #{"+markOption+"}")
	if err != nil {
		return err
	}
	seconds, old, _ := strings.Cut(strings.TrimSpace(out), " ")
	marks := nextMarks(old, firsts, time.Duration(number(seconds))*time.Second, time.Now())
	switch marks {
	case old:
	case "":
		_, err = c.server.run(ctx, "set-option", "-gu", markOption)
	default:
		_, err = c.server.run(ctx, "set-option", "-g", markOption, marks)
	}
	return err
}

// nextMarks keeps the old value while it is right and outlasts the next refresh, because setting an option redraws every client.
func nextMarks(old string, firsts []int, interval time.Duration, now time.Time) string {
	if len(firsts) == 0 {
		return ""
	}
	panes := "-"
	for _, pid := range slices.Sorted(slices.Values(firsts)) {
		panes += strconv.Itoa(pid) + "-"
	}
	_, last := cutLastField(strings.TrimRight(old, "}"))
	deadline := int64(number(last))
	refresh := interval + markSlack
	if old == fmt.Sprintf(markFormat, panes, deadline) && deadline > now.Add(refresh).Unix() {
		return old
	}
	return fmt.Sprintf(markFormat, panes, now.Add(2*refresh).Unix())
}

// OpenWindow implements mux.Session.
func (c command) OpenWindow(ctx context.Context, title string, argv []string) error {
	return c.server.openWindow(ctx, c.session, title, argv)
}

// OpenWindow implements mux.Session.
func (p *pane) OpenWindow(ctx context.Context, title string, argv []string) error {
	return p.server.openWindow(ctx, p.home.session, title, argv)
}

func (s server) openWindow(ctx context.Context, session, title string, argv []string) error {
	_, err := mux.Windows{Kind: kind, Run: s.run, Refused: refused, Session: session + ":"}.Open(ctx, title, argv)
	return err
}
