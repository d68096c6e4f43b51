package main

import (
	"fmt"
	"os"

	"github.com/spf13/cobra"
)

func layoutCommand() *cobra.Command {
	var closing bool
	cmd := &cobra.Command{
		Use: "layout FILE", Short: "Open a tab of several panes from a TOML file", Args: takes("FILE"),
		RunE: withApp(func(a *app, args []string) error {
			launcher := a.launcher(os.Environ())
			if closing {
				return launcher.CloseLayout(a.ctx, args[0])
			}
			place, err := launcher.OpenLayout(a.ctx, args[0])
			if err == nil {
				_, err = fmt.Fprintln(a.out, place)
			}
			return err
		}),
	}
	cmd.Flags().BoolVar(&closing, "close", false, "close the panes that this file opened")
	return cmd
}
