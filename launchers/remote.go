package launchers

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"net"
	"net/netip"
	"slices"
	"strings"

	"perch/core/agent"
	"perch/core/agent/action"
	"perch/core/desktop"
	"perch/core/remote"
	"perch/core/store/config"
	"perch/core/sys/proc"
	"perch/core/sys/run"
)

// Remote reaches the machine that a remote row is from.
type Remote interface {
	action.Machine
	Attach(a agent.Agent, token string) (run.Command, error)
}

// remoteLink leads to a remote agent through processes of this machine, such as ssh.
type remoteLink struct {
	procs proc.Table
	// shown is the one whose terminal the other machine has turned to the agent, if any.
	shown []proc.Process
}

// viewers falls back on those that were opened for this very agent, and may still be connecting.
func (l remoteLink) viewers(a agent.Agent) []proc.Process {
	if l.shown != nil {
		return l.shown
	}
	return slices.DeleteFunc(inForeground(l.procs), func(p proc.Process) bool {
		argv, _ := l.procs.Args(p.PID)
		id, _, ok := remote.Attaches(argv)
		return !ok || id != a.Local.Remote.ID
	})
}

func inForeground(table proc.Table) []proc.Process {
	all, _ := table.List()
	return slices.DeleteFunc(all, func(p proc.Process) bool { return p.TTY == "" || !p.InForeground() })
}

func remoteAttachable(a agent.Agent) bool {
	return !slices.Contains([]agent.PlaceKind{agent.PlaceTerminal, agent.PlaceApp, agent.PlaceHeadless}, a.Place.Kind)
}

func (j *Jumper) attachRemote(a agent.Agent) (run.Command, error) {
	if !remoteAttachable(a) {
		return run.Command{}, fmt.Errorf("it runs in no multiplexer on %s, so no other terminal can show it", a.Machine)
	}
	return j.Remote.Attach(a, rand.Text())
}

// remoteDestination has the agent's machine turn a terminal of this one to it, if there is such a terminal.
func (op *operation) remoteDestination(ctx context.Context, a agent.Agent) (destination, error) {
	link := &remoteLink{procs: op.Procs}
	dest := destination{agent: a, link: link}
	if remoteAttachable(a) && op.Settings.Current().Open == config.OpenNewWindow {
		return dest, nil
	}
	// Asked even with no terminal to match: one that opened on a dead link would close before it could be read.
	reply, err := op.Remote.Do(ctx, a, action.Request{Op: action.Viewers})
	if err != nil {
		return dest, err
	}
	const mostViewers = 32
	candidates := inForeground(op.Procs)
	for _, viewer := range reply.Viewers[:min(len(reply.Viewers), mostViewers)] {
		if i := slices.IndexFunc(candidates, func(p proc.Process) bool { return op.isViewer(p, viewer) }); i >= 0 {
			link.shown = candidates[i : i+1]
			_, err := op.Remote.Do(ctx, a, action.Request{Op: action.Show, Viewer: viewer})
			return dest, err
		}
	}
	if !remoteAttachable(a) {
		return dest, fmt.Errorf("it runs in no multiplexer on %s, and no window here is known to show it; start it in tmux there to reach it from here", a.Machine)
	}
	return dest, nil
}

// isViewer reports whether p is for certain this end of a terminal on another machine.
func (op *operation) isViewer(p proc.Process, viewer action.Viewer) bool {
	argv, _ := op.Procs.Args(p.PID)
	if _, token, ok := remote.Attaches(argv); ok {
		return token == viewer.Door
	}
	files, canList := op.Procs.(proc.Files)
	connections, canTell := op.Procs.(proc.Connections)
	if p.Name != "ssh" || !canList || !canTell {
		return false
	}
	from, to, ok := endsOf(viewer.Connection)
	if !ok {
		return false
	}
	open, _ := files.Open(p.PID)
	// One that listens may be a master, whose connection carries other windows' sessions.
	shared := slices.ContainsFunc(open, func(name string) bool {
		socket, _ := files.Socket(name)
		return socket.Path != ""
	})
	return !shared && slices.Contains(open, connections.Connection(from, to))
}

// endsOf reads an SSH_CONNECTION.
func endsOf(connection string) (client, server netip.AddrPort, ok bool) {
	words := strings.Fields(connection)
	if len(words) != 4 {
		return client, server, false
	}
	client, clientErr := netip.ParseAddrPort(net.JoinHostPort(words[0], words[1]))
	server, serverErr := netip.ParseAddrPort(net.JoinHostPort(words[2], words[3]))
	return client, server, clientErr == nil && serverErr == nil
}

// DoorVariable holds the token of the `perch attach` that another machine ran.
const DoorVariable = "PERCH_DOOR"

// Viewers returns the terminals that lead to an agent and that another machine may hold, the best first.
func (j *Jumper) Viewers(ctx context.Context, a agent.Agent) ([]action.Viewer, error) {
	op := j.operation()
	doors, err := op.rankedDoors(ctx, a)
	var viewers []action.Viewer
	for _, d := range doors {
		if viewer := op.viewerOf(d); viewer != (action.Viewer{}) {
			viewers = append(viewers, viewer)
		}
	}
	return viewers, err
}

// Show turns one of them to the agent. Its window is for the other machine to raise.
func (j *Jumper) Show(ctx context.Context, a agent.Agent, in action.Viewer) error {
	op := j.operation()
	doors, err := op.rankedDoors(ctx, a)
	i := slices.IndexFunc(doors, func(d door) bool { return op.viewerOf(d) == in })
	if i < 0 || in == (action.Viewer{}) {
		err = cmp.Or(err, errors.New("the terminal that showed it has just closed"))
	} else {
		err = doors[i].switchClients(ctx)
	}
	logOutcome("jump from another machine", "", err, "agent", a.ID)
	return err
}

func (op *operation) rankedDoors(ctx context.Context, a agent.Agent) ([]door, error) {
	dest, err := op.destinationOf(ctx, a)
	if err != nil {
		return nil, err
	}
	doors, err := op.doorsTo(ctx, dest)
	slices.SortFunc(doors, func(a, b door) int { return slices.Compare(op.rank(ctx, b), op.rank(ctx, a)) })
	return doors, err
}

func (op *operation) viewerOf(d door) (viewer action.Viewer) {
	outermost := d.emulator.Tab.PID
	if len(d.hops) > 0 {
		outermost = d.hops[len(d.hops)-1].client.PID
	}
	env, _ := op.Procs.Env(outermost, DoorVariable)
	viewer.Door = env[DoorVariable]
	// Any other terminal has only inherited the variable.
	if d.emulator.Reach == desktop.Remote {
		env, _ := op.Procs.Env(d.emulator.Tab.PID, "SSH_CONNECTION")
		viewer.Connection = env["SSH_CONNECTION"]
	}
	return viewer
}
