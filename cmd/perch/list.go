package main

import (
	"context"
	"errors"

	"perch/core/act"
	"perch/core/agent"
	"perch/core/api/control"
	"perch/core/remote"
	"perch/core/watch"
)

var errInterrupted = errors.New("interrupted")

// follow returns the latest snapshot from now on: the running perch's while there is one, then this process's own.
func (a *app) follow(ctx context.Context, config watch.Config) <-chan agent.Snapshot {
	latest := make(chan agent.Snapshot, 1)
	a.running.Go(func() {
		if client, err := control.Dial(a.address); err == nil {
			_ = client.Watch(ctx, func(s agent.Snapshot) {
				if config.Remotes == nil {
					s = s.Here()
				}
				agent.Offer(latest, s)
			})
			client.Close()
		}
		if ctx.Err() != nil {
			return
		}
		watcher := watch.New(config)
		a.running.Go(func() { watcher.Run(ctx) })
		for own := watcher.Subscribe(ctx); ; {
			select {
			case s := <-own:
				agent.Offer(latest, s)
			case <-ctx.Done():
				return
			}
		}
	})
	return latest
}

func first(ctx context.Context, snapshots <-chan agent.Snapshot) (agent.Snapshot, error) {
	select {
	case s := <-snapshots:
		return s, nil
	case <-ctx.Done():
		return agent.Snapshot{}, errInterrupted
	}
}

// feed is an act.Feed.
func (a *app) feed(ctx context.Context) <-chan agent.Snapshot {
	config := a.watchConfig()
	config.Looking = nil
	return a.follow(ctx, config)
}

// freshList reads the agents' records itself, since a running perch may not have heard of the latest change.
func (a *app) freshList(ctx context.Context) (agent.Snapshot, error) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	config := a.watchConfig()
	config.Looking, config.Remotes, config.Once = nil, nil, true
	watcher := watch.New(config)
	a.running.Go(func() { watcher.Run(ctx) })
	return first(ctx, watcher.Subscribe(ctx))
}

// catchUp follows a write, so that the next command of a script sees what came of it.
func (a *app) catchUp(before agent.Agent) { act.Feed(a.feed).CatchUp(a.ctx, before) }

// localFeed is feed for what concerns this machine only, and so connects to no other.
func (a *app) localFeed(ctx context.Context) <-chan agent.Snapshot {
	config := a.watchConfig()
	config.Looking, config.Remotes = nil, nil
	return a.follow(ctx, config)
}

// present returns one snapshot, with or without other machines.
func (a *app) present(remotes remote.Runner) (agent.Snapshot, error) {
	ctx, cancel := context.WithCancel(a.ctx)
	defer cancel()
	config := a.watchConfig()
	config.Looking, config.Remotes, config.Once = nil, remotes, true
	return first(ctx, a.follow(ctx, config))
}

func (a *app) list() (agent.Snapshot, error)      { return a.present(a.runner) }
func (a *app) localList() (agent.Snapshot, error) { return a.present(nil) }

// listFor is list, but waits for no other machine if the query is the id of an agent here.
func (a *app) listFor(query string) (agent.Snapshot, error) {
	if len(a.settings.Current().Remotes) > 0 {
		list, err := a.localList()
		if _, here := list.Find(agent.ID(query)); here || err != nil {
			return list, err
		}
	}
	return a.list()
}
