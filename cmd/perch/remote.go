package main

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"slices"

	"github.com/spf13/cobra"

	"perch/core/act"
	"perch/core/agent"
	"perch/core/remote"
	"perch/core/sys/doctor"
	"perch/core/sys/text"
)

func (a *app) far() remote.Client { return remote.Client{Runner: a.runner, Settings: a.settings} }

func relayCommand() *cobra.Command {
	cmd := &cobra.Command{Use: remote.RelayCommand, Hidden: true, Args: takes()}
	cmd.RunE = withApp(func(a *app, _ []string) error {
		var request remote.Request
		if err := json.NewDecoder(io.LimitReader(cmd.InOrStdin(), remote.LongestRequest)).Decode(&request); err != nil {
			return fmt.Errorf("no request came on standard input; a remote's command must pass it on, as `docker exec -i` does (%w)", err)
		}
		list, err := a.localList()
		if err != nil {
			return err
		}
		relay := act.Relay{
			Actor: a.actor, Peeker: a.peeker(), Steerer: a.steerer(), Shower: a.jumper, RemoveFiles: a.leftovers().Of,
			Starter: func() act.Starter { return a.starter(a.loginEnviron()) },
		}
		return json.NewEncoder(a.out).Encode(relay.Serve(a.ctx, list, request))
	})
	return cmd
}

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

// examineRemotes quotes no problem, since one can name a host or a user.
func (a *app) examineRemotes(list agent.Snapshot) doctor.Check {
	return func(context.Context) (findings []doctor.Finding) {
		for _, r := range a.settings.Current().Remotes {
			way := "by its command"
			if r.SSH != "" {
				way = "over ssh"
			}
			agents := slices.DeleteFunc(slices.Clone(list.Agents), func(row agent.Agent) bool { return row.Machine != r.Name || row.Group == agent.GroupEarlier })
			status, detail, cure := doctor.OK, "linked "+way+", with "+text.Count(len(agents), "agent"), ""
			switch i := slices.IndexFunc(list.Problems, func(p agent.Problem) bool { return p.Machine == r.Name }); {
			case i < 0:
			case list.Problems[i].Source == remote.Source(r.Name):
				status, detail, cure = doctor.Problem, "no link "+way, "`perch ls` prints the cause and the cure."
			default:
				status, cure = doctor.Problem, "It has problems of its own; run `perch doctor` there."
			}
			findings = append(findings, finding(remote.Source(r.Name), status, detail, cure)...)
		}
		return findings
	}
}
