package main

import (
	"context"
	"errors"

	"perch/core/act"
	"perch/core/act/steer"
	"perch/core/agent"
)

// clicker acts for the person at the desk, whoever started the tray.
func (d *desk) clicker() act.Steerer {
	x := d.steerer()
	x.Caller = 0
	return x
}

// answering carries out a click that types, and tells the person if it did not.
func (d *desk) answering(id agent.ID, do func(agent.Snapshot, agent.Agent) error) {
	list, err := d.current(d.watcher)
	if err != nil {
		return
	}
	if target, listed := list.Find(id); listed {
		d.report("Cannot answer "+target.Label(), do(list, target))
	} else {
		d.report("Cannot answer that agent", errors.New("it has ended"))
	}
}

func (d *desk) decide(ask agent.Ask, allow bool) {
	d.answering(ask.Agent, func(_ agent.Snapshot, target agent.Agent) error { return d.clicker().Decide(d.ctx, target, ask, allow) })
}

// prompt goes by the tray's own list, as a fresh one reads every agent's files. If that is behind, so is the fingerprint, and no answer passes.
func (d *desk) prompt(target agent.Agent) (agent.Prompt, error) {
	reader := d.clicker()
	reader.Gate.List = func(context.Context) (agent.Snapshot, error) {
		list := d.watcher.Latest()
		if now, _ := list.Find(target.ID); now.WaitID != target.WaitID {
			return list, errors.New("the menu shows an earlier wait")
		}
		return list, nil
	}
	return reader.Prompt(d.ctx, target)
}

func (d *desk) answer(id agent.ID, fingerprint string, option int) {
	d.answering(id, func(list agent.Snapshot, target agent.Agent) error {
		_, err := d.clicker().Answer(d.ctx, list, target, steer.Answer{Fingerprint: fingerprint, Numbers: []int{option}})
		return err
	})
}
