package main

import (
	"context"
	"errors"
	"io"
	"os"

	"github.com/spf13/cobra"

	"perch/core/act"
	"perch/core/agent"
	"perch/core/mux"
	"perch/core/sys/run"
	"perch/tray/ui"
)

func uiCommand() *cobra.Command {
	return &cobra.Command{
		Use: "ui", Short: "Show the list and a live preview in this terminal, and open agents there", Args: takes(),
		RunE: withApp(func(a *app, _ []string) error {
			if os.Getenv("TERM") == "dumb" {
				return errors.New("ui needs a terminal that can move its cursor; `perch watch` prints the list")
			}
			// A remark would land in the middle of the screen.
			a.errOut = io.Discard
			a.running.Go(a.leftovers().Sweep)
			colours, starter := os.Getenv("COLORTERM"), a.starter(os.Environ())
			terminal := ui.Terminal{
				In: os.Stdin, Out: os.Stdout, TrueColour: colours == "truecolor" || colours == "24bit", NoColour: os.Getenv("NO_COLOR") != "",
			}
			return ui.Run(a.ctx, terminal, a.home, a.feed(a.ctx), ui.Actions{
				Peek: a.peeker().Peek, Read: a.steerer().Read, Open: a.panelDoor, Seen: a.actor.Dismiss, Prepare: a.runner.Prepare,
				Adopt: starter.Adopt,
				PlanAdoption: func(ctx context.Context, list agent.Snapshot, target agent.Agent) (act.Adoption, error) {
					return starter.PlanAdoption(ctx, list, target, hostPlace)
				},
			})
		}),
	}
}

// panelDoor is ui.Actions.Open.
func (a *app) panelDoor(ctx context.Context, list agent.Snapshot, target agent.Agent) (door ui.Door, err error) {
	if act.Resumable(target) {
		if list, target, err = a.starter(os.Environ()).Resume(ctx, list, target, ""); err != nil {
			return door, err
		}
	}
	// The host is as quick to join again as to keep, and a client that stayed would hold its pane at the panel's size.
	door.Lingers = target.Place.Kind != hostPlace
	if target.Remote() {
		if door.Command, err = a.actor.Attach(ctx, target); err != nil {
			door.Note, err = a.actor.Open(ctx, list, target)
		}
	} else if target.Local.Job != nil {
		door.Command, err = a.actor.Attach(ctx, target)
	} else if door.Command, err = a.paneView(ctx, target); err == nil {
		_ = a.actor.Dismiss(target) // a state file that cannot be written shows as a problem
	} else if errors.Is(err, mux.ErrNoView) {
		door.Note, err = a.actor.Open(ctx, list, target)
	}
	door.Command.Unset = append(door.Command.Unset, a.muxes.Variables().Markers...)
	return door, err
}

func (a *app) paneView(ctx context.Context, target agent.Agent) (run.Command, error) {
	// A scripted run shares the pane of the agent that started it.
	if subject, err := mux.SubjectOf(a.table, target); err == nil && target.Place.Kind != agent.PlaceHeadless && target.Place.Kind != agent.PlaceApp {
		pane, _ := a.muxes.Locate(ctx, subject)
		if viewer, can := pane.(mux.Viewer); can {
			return viewer.View(ctx)
		}
	}
	return run.Command{}, mux.ErrNoView
}
