package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"

	"github.com/spf13/cobra"

	"perch/core/store/state"
	"perch/core/sys/files"
	"perch/launchers/login"
)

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
	// Saving the marks is what tells a running tray.
	defer func() { _ = a.actor.State.Update(func(*state.State) {}) }()
	if !on {
		return a.loginItem().TurnOff()
	}
	onPath, _ := a.runner.Look("perch")
	typed, _ := exec.LookPath(os.Args[0])
	typed, _ = filepath.Abs(typed)
	program, err := login.StablePath(a.jumper.Self, onPath, typed)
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
