package main

import (
	"io"
	"time"

	"github.com/spf13/cobra"

	"perch/core/agent"
	"perch/core/remote"
)

// listFormat is the flags that `ls` and `watch` share.
type listFormat struct{ json, all, local bool }

func (f *listFormat) bind(cmd *cobra.Command) {
	cmd.Flags().BoolVar(&f.json, "json", false, "print JSON, one snapshot a line")
	cmd.Flags().BoolVar(&f.local, "local", false, "leave out other machines, and connect to none")
	cmd.Flags().BoolVarP(&f.all, "all", "a", false, "add hidden rows, such as sessions under ten seconds old")
}

func (f *listFormat) print(out io.Writer, list agent.Snapshot, d display) error {
	if !f.all {
		list = list.Visible()
	}
	if f.json {
		if f.local {
			return printJSON(out, remote.Publish(list))
		}
		return printJSON(out, list)
	}
	_, err := io.WriteString(out, renderTable(list, time.Now(), d))
	return err
}

func lsCommand() *cobra.Command {
	var format listFormat
	cmd := &cobra.Command{
		Use: "ls", Aliases: []string{"list"}, Short: "List the agents, the most urgent first", Args: takes(),
		RunE: withApp(func(a *app, _ []string) error {
			look := a.list
			if format.local {
				look = a.localList
			}
			list, err := look()
			if err != nil {
				return err
			}
			return format.print(a.out, list, screenOf(a.out))
		}),
	}
	format.bind(cmd)
	return cmd
}
