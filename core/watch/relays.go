package watch

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"
	"time"

	"perch/core/agent"
	"perch/core/harness"
	"perch/core/mux"
	"perch/core/remote"
	"perch/core/store/config"
	"perch/core/sys/proc"
	"perch/core/sys/run"
)

// leaveGrace is how long a relay's screen may show no agent before that has left the list.
const leaveGrace = 5 * time.Second

// unreadablePace is for a relay outside a multiplexer, or in one that failed to answer.
const unreadablePace = time.Minute

var (
	containerClients = []string{"docker", "podman", "podman-remote", "docker-compose", "nerdctl", "container", "kubectl", "lxc", "incus"}
	machineClients   = []string{"ssh", "mosh-client", "et", "tsh"}
	// containerKeepers hold the terminal of a container's first process.
	containerKeepers = []string{"conmon", "containerd-shim"}
	sshSyntax        = harness.Syntax{Valued: "-B -b -c -D -E -e -F -I -i -J -L -l -m -O -o -P -p -Q -R -S -W -w"}
	moshSyntax       = harness.Syntax{Valued: "-p --port --client --server --predict --family --bind-server --experimental-remote-ip"}
)

// relays follows the programs that show a terminal of another machine or of a container. An agent there is known by its screen alone.
type relays struct {
	// source holds the screens that are asked for and their answers. It has no observer.
	source
	all map[proc.Ref]*relay
}

type relay struct {
	proc.Process
	// starters are its ancestors on the same terminal.
	starters []proc.Process
	// argv is nil until it has been read.
	argv   []string
	reader reader
	look   harness.Look
	// routes holds where ssh would go for it and for each remote, by the words that ssh was asked about. One on its way is nil.
	routes map[string]*route
	// pane is where its screen was last read.
	pane mux.Pane
	// program is the harness that its screen has shown, if any. That screen has been strange since leftAt.
	program string
	leftAt  time.Time
}

// noticeRelay reports whether a new process is one.
func (w *Watcher) noticeRelay(p proc.Process) bool {
	name := proc.BareName(p.Name)
	isClient := slices.Contains(containerClients, name) || slices.Contains(machineClients, name)
	// The ssh that git runs, and an MCP server's docker, read a pipe.
	if !isClient || w.relays.all[p.Ref] != nil || !proc.ReadsTerminal(w.Table, p) {
		return false
	}
	r := &relay{Process: p, routes: map[string]*route{}}
	r.starters = harness.Without(proc.Ancestors(w.Table, p), func(ancestor proc.Process) bool { return ancestor.TTY != p.TTY })
	w.relays.all[p.Ref] = r
	w.read(&r.reader, name, func() func() {
		argv, _ := w.Table.Args(p.PID)
		return func() { r.argv = argv }
	})
	return true
}

// followRelays adds a sighting for each relay that shows an agent. Its state is left to followScreens.
func (w *Watcher) followRelays(ctx context.Context, now time.Time, found *findings) {
	pass := &harness.Pass{News: harness.News{Now: now, Screens: w.relays.news.Screens, Outputs: w.relays.news.Outputs}}
	maps.DeleteFunc(w.relays.all, func(ref proc.Ref, _ *relay) bool {
		_, err := proc.Find(w.Table, ref)
		return err != nil
	})
	for _, r := range w.relays.all {
		found.processes = append(found.processes, r.Ref)
		heard := r.look.Hear(pass, r.Ref)
		if len(r.argv) == 0 || w.isListedOtherwise(r, found.sightings) || r.hasRouteOf(pass, w.settings.Remotes) {
			found.endings[harness.ProcessID(r.Ref)] = harness.Withdrawn
			continue
		}
		if heard {
			w.recognise(r)
		}
		pass.Unsettled = pass.Unsettled || r.look.At.IsZero()
		pace := seldomPace
		if !r.look.At.IsZero() && !r.look.Readable {
			pace = unreadablePace
		}
		r.look.Follow(pass, r.Process, pace, time.Time{})
		if !r.leftAt.IsZero() && !pass.Within(leaveGrace, r.leftAt) {
			r.program = ""
		}
		if r.program == "" {
			found.endings[harness.ProcessID(r.Ref)] = harness.Withdrawn
			continue
		}
		w.withdrawTwin(r, found)
		found.sightings = append(found.sightings, r.sighting())
	}
	w.relays.source = source{report: pass.Report}
	w.fetch(ctx, &w.relays.source)
	found.again = agent.Earliest(found.again, pass.Again)
	found.unsettled = found.unsettled || pass.Unsettled
}

// isListedOtherwise reports whether a relay's screen is that of a row which knows more: one from a remote, or that of what started it.
func (w *Watcher) isListedOtherwise(r *relay, sightings []harness.Sighting) bool {
	if _, _, attaches := remote.Attaches(r.argv); attaches || slices.ContainsFunc(w.settings.Remotes, r.leadsTo) {
		return true
	}
	return slices.ContainsFunc(r.starters, func(starter proc.Process) bool {
		return w.relays.all[starter.Ref] != nil || slices.ContainsFunc(sightings, func(s harness.Sighting) bool { return s.PID == starter.PID })
	})
}

// sshArgs returns what was typed after ssh, or what mosh gave that. It is empty for any other relay.
func (r *relay) sshArgs() harness.Args {
	switch name := proc.BareName(r.Name); {
	case name == "ssh":
		return sshSyntax.Parse(r.argv[1:])
	// mosh 1.4 gives its client its own arguments for `ps` to show, as "-# ARGUMENTS |". The quoting of an --ssh command is lost there.
	case name == "mosh-client" && len(r.argv) > 1 && !strings.Contains(r.argv[1], "--ssh"):
		typed := moshSyntax.Parse(strings.Fields(strings.Trim(r.argv[1], "-#|")))
		return harness.Args{Words: typed.Words}
	}
	return harness.Args{}
}

// destination is where ssh or mosh leads, as it was typed. It is empty for any other relay.
func (r *relay) destination() (user, host string) {
	args := r.sshArgs()
	if len(args.Words) == 0 {
		return "", ""
	}
	user, host = splitDestination(args.Words[0])
	return cmp.Or(user, args.Value("-l")), host
}

func splitDestination(destination string) (user, host string) {
	destination = strings.TrimPrefix(destination, "ssh://")
	at := strings.LastIndexByte(destination, '@')
	return destination[:max(at, 0)], strings.ToLower(destination[at+1:])
}

// leadsTo reports whether the relay goes where perch has a link of its own.
func (r *relay) leadsTo(machine config.Remote) bool {
	if machine.SSH == "" {
		return len(machine.Command) > 1 && proc.BareName(machine.Command[0]) == proc.BareName(r.Name) &&
			!slices.ContainsFunc(machine.Command[1:], func(word string) bool { return !strings.HasPrefix(word, "-") && !slices.Contains(r.argv, word) })
	}
	user, host := r.destination()
	linkUser, linkHost := splitDestination(machine.SSH)
	return host == linkHost && (user == linkUser || user == "" || linkUser == "")
}

// route is where ssh's own settings say that a destination is. It is zero if ssh would not say.
type route struct{ user, host, port, proxy string }

// hasRouteOf reports whether the relay goes to a remote under another name, or may turn out to.
func (r *relay) hasRouteOf(p *harness.Pass, remotes []config.Remote) bool {
	args := r.sshArgs()
	if len(args.Words) == 0 || args.Has("-F -o") { // those may say anything
		return false
	}
	var typed []string
	for _, flag := range []string{"-l", "-p", "-J"} {
		if value := args.Value(flag); value != "" {
			typed = append(typed, flag, value)
		}
	}
	return slices.ContainsFunc(remotes, func(machine config.Remote) bool {
		if machine.SSH == "" {
			return false
		}
		own := r.routeOf(p, append(typed, "--", args.Words[0]))
		linked := r.routeOf(p, []string{"--", machine.SSH})
		return own == nil || linked == nil || *own == *linked && own.host != ""
	})
}

// routeOf asks ssh once, which connects to nothing. It returns nil until the answer is there.
func (r *relay) routeOf(p *harness.Pass, words []string) *route {
	key := strings.Join(words, " ")
	if output, answered := p.Outputs[key]; answered {
		r.routes[key] = parseRoute(string(output.Stdout))
	}
	known, asked := r.routes[key]
	if !asked {
		r.routes[key] = nil
		if p.Commands == nil {
			p.Commands = map[string]run.Command{}
		}
		p.Commands[key] = run.Command{Argv: append([]string{"ssh", "-G"}, words...)}
	}
	p.Unsettled = p.Unsettled || known == nil
	return known
}

func parseRoute(settings string) *route {
	values := map[string]string{}
	for line := range strings.Lines(settings) {
		name, value, _ := strings.Cut(strings.TrimSpace(line), " ")
		values[name] = value
	}
	return &route{user: values["user"], host: values["hostname"], port: values["port"], proxy: values["proxyjump"] + values["proxycommand"]}
}

// isPlainlyAnAgent takes only a prompt or a busy, empty box for one. Any other box can be another program's, a shell or a log.
func isPlainlyAnAgent(view harness.View) bool {
	return view.Shows == harness.ShowsPrompt || view.Box.Busy && view.Box.Draft == ""
}

// recognise notes which program the relay's screen shows, if any.
func (w *Watcher) recognise(r *relay) {
	if r.program != "" && w.viewOf(r.Ref, &r.look, w.Drivers[r.program]).Shows != harness.ShowsOther {
		r.leftAt = time.Time{}
		return
	}
	r.leftAt = cmp.Or(r.leftAt, r.look.At)
	for _, s := range w.sources {
		driver := w.Drivers[s.observer.Name()]
		if driver == nil {
			continue
		}
		if isPlainlyAnAgent(w.viewOf(r.Ref, &r.look, driver)) {
			r.program = s.observer.Name()
			r.leftAt = time.Time{}
			return
		}
	}
}

// withdrawTwin drops the row of the agent's own process, which a rootless container lets perch see, on a terminal that it cannot reach.
func (w *Watcher) withdrawTwin(r *relay, found *findings) {
	at := slices.IndexFunc(found.sightings, func(s harness.Sighting) bool {
		if s.Harness != r.program || s.Detail != harness.Contained || !slices.Contains(containerClients, proc.BareName(r.Name)) {
			return false
		}
		inside, _ := w.Table.Get(s.PID) // one that has ended has no holder
		holder, _ := proc.Holder(w.Table, inside)
		return slices.Contains(containerKeepers, holder.Name)
	})
	if at >= 0 {
		found.endings[found.sightings[at].ID] = harness.Withdrawn
		found.sightings = slices.Delete(found.sightings, at, at+1)
	}
}

func (r *relay) sighting() harness.Sighting {
	client := proc.BareName(r.Name)
	_, host := r.destination()
	s := (&harness.Process{Process: r.Process, Harness: r.program}).Row()
	s.Name = harness.Nameless(cmp.Or(host, client), "", r.PID)
	s.Local.Behind = client
	s.Why = "its screen is that of an agent"
	harness.Unknown("It runs behind " + client + ", where perch has only its screen to go by").ApplyTo(&s)
	return s
}
