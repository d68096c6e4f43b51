package main

import (
	"context"
	"fmt"
	"log/slog"
	"strings"
	"time"

	"perch/core/agent"
	"perch/core/api/control"
	"perch/core/store/config"
	"perch/core/sys/logfile"
	"perch/core/sys/text"
	"perch/core/watch"
	"perch/notify"
)

// reside runs the one instance that watches and serves the socket. Front runs until the app's context ends.
func (a *app) reside(withTray bool, front func(*watch.Watcher) error) error {
	server, err := a.claim(control.Instance{Version: version(), Tray: withTray})
	if err != nil {
		return fmt.Errorf("cannot open the control socket: %w", err)
	}
	if server == nil {
		return nil
	}
	// The lock is given up last, so that `perch quit` returns when all is withdrawn and saved.
	defer server.Close()
	defer a.close()

	if crash, found := a.log.LastCrash(); found && crash.New {
		a.crashNews = "It was " + describeCrash(crash, a.log) + ". Please report it."
		a.say("perch has crashed since its last start. " + a.crashNews)
	}
	slog.Info(logfile.Started, "version", build())
	defer slog.Info("perch stopped")

	// The pane that happened to start perch says nothing of where the person is later.
	a.jumper.Caller = 0
	parts := a.watchConfig()
	parts.Resident = true
	if withTray {
		parts.Login = a.loginItem()
	}
	a.running.Go(a.leftovers().Sweep)
	watcher := watch.New(parts)
	a.running.Go(func() { watcher.Run(a.ctx) })
	a.running.Go(func() { a.serveMCPAsSet(watcher) })
	// Whatever happens after a client has had a list is news to on_event.
	started := make(chan struct{})
	subscribe := func(ctx context.Context) <-chan agent.Snapshot {
		select {
		case <-started:
		case <-ctx.Done():
		}
		return watcher.Subscribe(ctx)
	}
	go control.Serve(a.ctx, server, control.Service{Version: version(), Tray: withTray, Subscribe: subscribe, Quit: a.cancel})

	list, err := a.current(watcher)
	if err != nil {
		return nil // a quit during start-up is an ordinary end
	}
	onEvent := notify.OnEvent{
		Started:  time.Now(),
		Settings: func() config.Settings { return a.settings.Current().Settings },
		Script:   a.runner.Script, Report: func(err error) { watcher.SetProblem("on_event", err) },
	}
	close(started)
	a.running.Go(func() { onEvent.Serve(a.ctx, watcher.Subscribe(a.ctx)) })
	fmt.Fprintln(a.out, greeting(list, a.settings.Names.Programs))
	return front(watcher)
}

// current returns a watcher's present snapshot.
func (a *app) current(watcher *watch.Watcher) (agent.Snapshot, error) {
	ctx, cancel := context.WithCancel(a.ctx)
	defer cancel()
	return first(ctx, watcher.Subscribe(ctx))
}

func greeting(list agent.Snapshot, programs []string) string {
	const quit = "To quit, press Ctrl-C or run `perch quit`; agents keep running."
	count := len(list.Agents) - list.Count(agent.GroupEarlier)
	if count == 0 {
		return "perch is watching for " + strings.Join(programs, ", ") + " and other agents; none is running yet.\n" + quit
	}
	watching := "perch is watching " + text.Count(count, "agent")
	if waiting := list.Count(agent.GroupNeedsYou); waiting > 0 {
		watching += fmt.Sprintf(", %d waiting for you", waiting)
	}
	return watching + ", and will find any that start.\n" + quit
}
