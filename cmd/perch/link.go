package main

import (
	"errors"
	"strings"

	"github.com/spf13/cobra"

	"perch/notify"
)

// withLinks lets open take the address behind a Windows toast. A web page can send one too,
// so it names an agent by its whole id or not at all.
func withLinks(open *cobra.Command) *cobra.Command {
	byName := open.RunE
	open.RunE = func(cmd *cobra.Command, args []string) error {
		if !strings.HasPrefix(strings.ToLower(args[0]), "perch:") {
			return byName(cmd, args)
		}
		id, ok := notify.ParseLink(args[0])
		if !ok {
			return usageError{errors.New("the only address that perch opens is perch://open/ID")}
		}
		return withApp(func(a *app, _ []string) error {
			list, err := a.list()
			if err != nil {
				return err
			}
			target, listed := list.Find(id)
			if !listed {
				return errors.New("no agent has that id; `perch ls` lists them")
			}
			return openAgent(a, list, target)
		})(cmd, args)
	}
	return open
}
