package main

import (
	"context"
	"fmt"
	"os"
	"os/user"
	"path/filepath"
	"slices"

	"github.com/spf13/cobra"

	"perch/core/act"
	"perch/core/agent"
	"perch/core/sys/doctor"
	"perch/notify"
	"perch/tray"
)

func doctorCommand() *cobra.Command {
	var asJSON bool
	cmd := &cobra.Command{
		Use: "doctor", Short: "Say what perch found and what is missing; safe to paste into a bug report", Args: takes(),
		RunE: withApp(func(a *app, _ []string) error {
			// A single look sets no file watches, and so would not find their limit used up.
			list, err := act.Feed(a.feed).Now(a.ctx)
			if err != nil {
				return err
			}
			// With no perch running, the config folders that the list found are still being saved.
			a.running.Wait()
			report := doctor.Run(a.ctx, a.redactor(), a.sections(list)...)
			if !asJSON {
				_, err = fmt.Fprint(a.out, report)
				return err
			}
			return printJSON(a.out, report)
		}),
	}
	cmd.Flags().BoolVar(&asJSON, "json", false, "print JSON")
	return cmd
}

func (a *app) sections(all agent.Snapshot) []doctor.Section {
	list := all.Here()
	count := func(match func(agent.Agent) bool) int {
		return len(slices.DeleteFunc(slices.Clone(list.Agents), func(row agent.Agent) bool { return row.Group == agent.GroupEarlier || !match(row) }))
	}
	var programs, muxes []doctor.Check
	for _, p := range a.programs() {
		name := p.Observer.Name()
		inUse := count(func(row agent.Agent) bool { return row.Harness == name })
		programs = append(programs, doctor.Part(a.runner, name, p.Observer, inUse), a.examineFolders(name))
		if p.Check != nil {
			programs = append(programs, p.Check)
		}
	}
	for _, m := range a.muxes {
		inUse := count(func(row agent.Agent) bool { return row.Place.Kind == m.Kind() })
		muxes = append(muxes, doctor.Part(a.runner, string(m.Kind()), m, inUse))
	}
	return []doctor.Section{
		{Name: "perch", Checks: []doctor.Check{a.examineInstance, a.examineLog, a.examineSettings, a.examineLogin, a.examineShell, examineProblems(list)}},
		{Name: "Agent programs", Checks: programs},
		{Name: "Multiplexers", Checks: muxes},
		{Name: "Other machines", Checks: []doctor.Check{a.examineRemotes(all)}},
		{Name: "Desktop", Checks: []doctor.Check{
			tray.Examine,
			func(ctx context.Context) []doctor.Finding { return []doctor.Finding{notify.Examine(ctx, a.runner)} },
			func(ctx context.Context) []doctor.Finding { return a.jumper.ExamineTerminal(ctx, list.Agents) },
			a.jumper.Desktop.Examine,
		}},
	}
}

func (a *app) redactor() doctor.Redactor {
	resolved, _ := filepath.EvalSymlinks(a.home)
	r := doctor.Redactor{Homes: []string{resolved, a.home}, Users: []string{os.Getenv("USER"), os.Getenv("USERNAME"), filepath.Base(a.home)}}
	if account, err := user.Current(); err == nil {
		r.Homes, r.Users = append(r.Homes, account.HomeDir), append(r.Users, filepath.Base(account.Username))
	}
	return r
}
