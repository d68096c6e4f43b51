package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime/debug"
	"time"

	"github.com/spf13/cobra"

	"perch/core/api/control"
	"perch/core/store/state"
	"perch/core/sys/files"
	"perch/core/sys/proc"
	"perch/core/sys/text"
	"perch/core/watch"
	"perch/launchers/login"
)

const setupTitle = "Set up and run perch"

func setupCommands() commandGroup {
	return commandGroup{setupTitle, []*cobra.Command{
		doctorCommand(), configCommand(), loginCommand(), daemonCommand(), quitCommand(), versionCommand(), awaitTrayCommand(),
		selfTestChildCommand(), selfTestFindCommand(),
	}}
}

func daemonCommand() *cobra.Command {
	return &cobra.Command{
		Use: "daemon", Short: "Watch and serve the list, with no tray and no notifications", Args: takes(),
		RunE: withApp(func(a *app, _ []string) error {
			return a.reside(false, func(*watch.Watcher) error {
				<-a.ctx.Done()
				return nil
			})
		}),
	}
}

func quitCommand() *cobra.Command {
	return &cobra.Command{
		Use: "quit", Short: "Stop the running perch; agents keep running", Args: takes(),
		RunE: withApp(func(a *app, _ []string) error {
			client, err := control.Dial(a.address)
			if errors.Is(err, control.ErrNotRunning) {
				fmt.Fprintln(a.out, "perch is not running.")
				return nil
			}
			if err != nil {
				return err
			}
			defer client.Close()
			if err := a.stop(client); err != nil {
				return err
			}
			fmt.Fprintln(a.out, "perch has quit. Agents keep running.")
			return nil
		}),
	}
}

// stop returns once the running perch has exited, so that another can start at once.
func (a *app) stop(client *control.Client) error {
	const patience = 10 * time.Second
	running, findErr := a.table.Get(client.PID)
	if err := client.Quit(); err != nil {
		return err
	}
	if findErr != nil {
		return nil // it has gone already, or is in another process table
	}
	ctx, cancel := context.WithTimeout(a.ctx, patience)
	defer cancel()
	if !proc.AwaitExit(ctx, running.Ref) {
		return fmt.Errorf("perch (pid %d) was asked to quit, and is still running", client.PID)
	}
	return nil
}

func loginCommand() *cobra.Command {
	turn := func(on bool) func(*cobra.Command, []string) error {
		return withApp(func(a *app, _ []string) error {
			if err := a.setLogin(on); err != nil {
				return err
			}
			return printLogin(a, nil)
		})
	}
	return groupCommand("login", "Start perch when you log in",
		&cobra.Command{Use: "on", Short: "Start perch at each login", Args: takes(), RunE: turn(true)},
		&cobra.Command{Use: "off", Short: "Do not start perch at login", Args: takes(), RunE: turn(false)},
		&cobra.Command{Use: "status", Short: "Say whether perch starts at login", Args: takes(), RunE: withApp(printLogin)},
	)
}

// loginItem adds what the tray's tick needs.
type loginItem struct{ login.Item }

func (l loginItem) IsOn() bool {
	program, _ := l.Program()
	return program != ""
}

func (a *app) loginItem() loginItem {
	return loginItem{login.New(a.home, filepath.Dir(filepath.Dir(a.settings.Path)))}
}

func (a *app) setLogin(on bool) error {
	// Saving the state file is what tells a running tray.
	defer func() { _ = a.state.Update(func(*state.State) {}) }()
	if !on {
		return a.loginItem().TurnOff()
	}
	onPath, _ := a.runner.Look("perch")
	typed, _ := exec.LookPath(os.Args[0])
	typed, _ = filepath.Abs(typed)
	program, err := login.StablePath(a.self, onPath, typed)
	if err != nil {
		return err
	}
	return a.loginItem().TurnOn(files.WithoutConsole(program))
}

// loginState returns what starts at login, which is empty for nothing, and why that would not work.
func (a *app) loginState() (string, error) {
	item := a.loginItem()
	program, err := item.Program()
	if err != nil {
		return "", fmt.Errorf("cannot read %s: %w; `perch login on` writes it afresh", item.Where(), err)
	}
	if program == "" {
		return "", nil
	}
	if _, err := exec.LookPath(program); err != nil {
		return "", fmt.Errorf("launch at login is on, but %s is gone; run `perch login on` again", program)
	}
	return program, nil
}

func printLogin(a *app, _ []string) error {
	program, err := a.loginState()
	switch {
	case err != nil:
		return err
	case program == "":
		fmt.Fprintln(a.out, "Launch at login is off.")
	default:
		fmt.Fprintf(a.out, "Launch at login is on: %s starts %s.\n", a.loginItem().Where(), program)
		if advice := login.Advice(os.Getenv, program); advice != "" {
			fmt.Fprintln(a.out, advice)
		}
	}
	return nil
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
	case len(loaded.Mistakes) > 0:
		for _, fault := range loaded.Mistakes {
			a.say(fault.Error())
		}
		return fmt.Errorf("%s in the settings; the other entries apply", text.Count(len(loaded.Mistakes), "mistake"))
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

const release = "0.1.0"

func version() string { return release }

// build is the version with its commit, such as 0.1.0+388f10a, if Go recorded one. Semantic versions ignore what follows the plus.
func build() string {
	info, ok := debug.ReadBuildInfo()
	if !ok {
		return release
	}
	return withCommit(release, info.Settings)
}

func withCommit(version string, settings []debug.BuildSetting) string {
	var commit, modified string
	for _, s := range settings {
		switch {
		case s.Key == "vcs.revision":
			commit = fmt.Sprintf("+%.7s", s.Value)
		case s.Key == "vcs.modified" && s.Value == "true":
			modified = ".modified"
		}
	}
	return version + commit + modified
}

func versionCommand() *cobra.Command {
	return &cobra.Command{
		Use: "version", Short: "Print perch's version, and the commit that it was built from", Args: takes(),
		Run: func(cmd *cobra.Command, _ []string) { fmt.Fprintln(cmd.OutOrStdout(), "perch", build()) },
	}
}
