package launchers

import (
	"context"
	"crypto/rand"
	"fmt"
	"net"
	"net/netip"
	"slices"
	"strings"

	"perch/core/agent"
	"perch/core/remote"
	"perch/core/store/config"
	"perch/core/sys/proc"
	"perch/core/sys/run"
)

// Remote reaches the machine that a remote row is from.
type Remote interface {
	Call(ctx context.Context, a agent.Agent, r remote.Request) (remote.Reply, error)
	Attach(a agent.Agent, door string) (run.Command, error)
}

// farDoor leads to a remote agent through processes of this machine, such as ssh.
type farDoor struct {
	procs proc.Table
	// shown is the one whose terminal the other machine has turned to the agent, if any.
	shown []proc.Process
}

// viewers falls back on those that were opened for this very agent, and may still be connecting.
func (d farDoor) viewers(a agent.Agent) []proc.Process {
	if d.shown != nil {
		return d.shown
	}
	return slices.DeleteFunc(inForeground(d.procs), func(p proc.Process) bool {
		argv, _ := d.procs.Args(p.PID)
		id, _, ok := remote.Attaches(argv)
		return !ok || id != a.Local.Remote.ID
	})
}

func inForeground(table proc.Table) []proc.Process {
	all, _ := table.List()
	return slices.DeleteFunc(all, func(p proc.Process) bool { return p.TTY == "" || !p.InForeground() })
}

func attachableAfar(a agent.Agent) bool {
	return !slices.Contains([]agent.PlaceKind{agent.PlaceTerminal, agent.PlaceApp, agent.PlaceHeadless}, a.Place.Kind)
}

func (o *Jumper) attachAfar(a agent.Agent) (run.Command, error) {
	if !attachableAfar(a) {
		return run.Command{}, fmt.Errorf("it runs in no multiplexer on %s, so no other terminal can show it", a.Machine)
	}
	return o.Remote.Attach(a, rand.Text())
}

// doorAfar has the agent's machine turn a terminal of this one to it, if there is such a terminal.
func (v *visit) doorAfar(ctx context.Context, a agent.Agent) (door, error) {
	far := &farDoor{procs: v.Procs}
	d := door{agent: a, far: far}
	if attachableAfar(a) && v.Settings.Current().Open == config.OpenNewWindow {
		return d, nil
	}
	// Asked even with no terminal to match: one that opened on a dead link would close before it could be read.
	reply, err := v.Remote.Call(ctx, a, remote.Request{Op: remote.OpViewers})
	if err != nil {
		return d, err
	}
	const mostViewers = 32
	candidates := inForeground(v.Procs)
	for _, viewer := range reply.Viewers[:min(len(reply.Viewers), mostViewers)] {
		if i := slices.IndexFunc(candidates, func(p proc.Process) bool { return v.isViewer(p, viewer) }); i >= 0 {
			far.shown = candidates[i : i+1]
			_, err := v.Remote.Call(ctx, a, remote.Request{Op: remote.OpShow, Viewer: viewer})
			return d, err
		}
	}
	if !attachableAfar(a) {
		return d, fmt.Errorf("it runs in no multiplexer on %s, and no window here is known to show it; start it in tmux there to reach it from here", a.Machine)
	}
	return d, nil
}

// isViewer reports whether p is for certain this end of a terminal on another machine.
func (v *visit) isViewer(p proc.Process, viewer remote.Viewer) bool {
	argv, _ := v.Procs.Args(p.PID)
	if _, token, ok := remote.Attaches(argv); ok {
		return token == viewer.Door
	}
	files, canList := v.Procs.(proc.Files)
	connections, canTell := v.Procs.(proc.Connections)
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
