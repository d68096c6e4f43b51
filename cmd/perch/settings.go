package main

import (
	"os"
	"path/filepath"
	"strings"

	"golang.org/x/term"

	"perch/core/harness"
	"perch/core/harness/other"
	"perch/core/store/config"
	"perch/core/sys/files"
	"perch/launchers"
)

// openSettings reads nothing yet. It comes before the parts that take the runner.
func (a *app) openSettings(stateDir string) error {
	dir, err := files.ConfigDir()
	if err != nil {
		return err
	}
	a.settings = &config.File{
		Path: filepath.Join(dir, "config.toml"), LastGood: filepath.Join(stateDir, "last-good.toml"), Home: a.home,
	}
	a.runner.Pinned = func(name string) string { return a.settings.Current().Paths[strings.ToLower(name)] }
	// What was typed in a terminal has the shell's PATH already.
	if !term.IsTerminal(int(os.Stdin.Fd())) {
		a.runner.Shell = &a.shell
	}
	return nil
}

// settingNames takes the words that the settings may use from the parts that are wired in.
// So none of them may read the settings while it is being made.
func (a *app) settingNames() config.Names {
	names := config.Names{Terminals: launchers.TerminalNames(), Described: other.Shipped()}
	for _, p := range a.programs() {
		observer := p.Observer
		if p.TakesFolders {
			names.Foldered = append(names.Foldered, observer.Name())
		}
		if observer.Name() != other.Name {
			names.Programs = append(names.Programs, observer.Name())
		}
		if _, connects := observer.(harness.Listener); connects {
			names.Servers = append(names.Servers, observer.Name())
		}
	}
	for _, m := range a.muxes {
		names.Multiplexers = append(names.Multiplexers, string(m.Kind()))
	}
	return names
}
