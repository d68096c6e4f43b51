package main

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"perch/core/store/tomlfile"
	"perch/core/sys/text"
)

// groupCommand is a command that only holds others.
func groupCommand(name, short string, members ...*cobra.Command) *cobra.Command {
	var names []string
	for _, member := range members {
		names = append(names, member.Name())
	}
	group := &cobra.Command{
		Use: name, Short: short,
		RunE: func(_ *cobra.Command, args []string) error {
			if len(args) > 0 {
				return usageError{fmt.Errorf("%s has no command %q; %s", name, args[0], tomlfile.Suggest(args[0], names))}
			}
			return usageError{fmt.Errorf("%s needs one of %s", name, strings.Join(names, ", "))}
		},
	}
	group.AddCommand(members...)
	return group
}

func configCommand() *cobra.Command {
	return groupCommand("config", "Find, create or check the settings file",
		&cobra.Command{Use: "path", Short: "Print where the settings file goes", Args: takes(), RunE: withApp(printConfigPath)},
		&cobra.Command{Use: "check", Short: "List the mistakes in the settings file", Args: takes(), RunE: withApp(checkConfig)},
		&cobra.Command{Use: "init", Short: "Write a settings file with every setting explained", Args: takes(), RunE: withApp(initConfig)},
	)
}

func printConfigPath(a *app, _ []string) error {
	_, err := fmt.Fprintln(a.out, a.settings.Path)
	return err
}

func checkConfig(a *app, _ []string) error {
	loaded := a.settings.Current()
	switch {
	case loaded.Err != nil:
		return fmt.Errorf("%w\nNone of the file applies until this is fixed; the last good settings stay in force", loaded.Err)
	case len(loaded.Skipped) > 0:
		for _, fault := range loaded.Skipped {
			a.say(fault.Error())
		}
		return fmt.Errorf("%s in the settings; the other entries apply", text.Count(len(loaded.Skipped), "mistake"))
	case loaded.Found:
		fmt.Fprintln(a.out, a.settings.Short(), "is valid.")
	default:
		fmt.Fprintf(a.out, "There is no %s, so the defaults apply. `perch config init` writes one.\n", a.settings.Short())
	}
	return nil
}

func initConfig(a *app, _ []string) error {
	written, err := a.settings.Init()
	if err != nil {
		return fmt.Errorf("cannot write the settings: %w", err)
	}
	if !written {
		return fmt.Errorf("%s is already there, and was left as it is; move it away to start afresh", a.settings.Short())
	}
	fmt.Fprintf(a.out, "Wrote %s. Edit it, and perch applies it when you save.\n", a.settings.Short())
	return nil
}
