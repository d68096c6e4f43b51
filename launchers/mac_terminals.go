package launchers

import (
	"context"
	"crypto/rand"
	"errors"
	"log/slog"
	"os"
	"path"
	"path/filepath"
	"slices"

	"perch/core/desktop"
	"perch/core/sys/macos"
	"perch/core/sys/run"
)

func (j *Jumper) hasApp(app desktop.MacApp) bool {
	home, _ := os.UserHomeDir()
	return slices.ContainsFunc([]string{"/Applications", home + "/Applications", "/System/Applications/Utilities"}, func(folder string) bool {
		return j.installed(path.Join(folder, app.Program))
	})
}

// startNewRun starts the app once more, since one that is running is handed no arguments.
func (j *Jumper) startNewRun(t terminal, c run.Command) error {
	c.Argv = slices.Concat([]string{"open", "-n", "-b", t.App.BundleID, "--args"}, t.Args, c.Argv)
	return j.Runner.Start(c)
}

// startByScript does without the script where it must and can: for an app that is too old, or with no consent.
func (j *Jumper) startByScript(ctx context.Context, t terminal, c run.Command) error {
	_, err := macos.Script{App: t.App.Title, Source: t.Script}.Run(ctx, j.Runner, macos.ConsentWait, run.ShellLine(c.Argv...))
	if err == nil || t.Args == nil || errors.Is(err, run.ErrTimeout) || ctx.Err() != nil {
		return err
	}
	slog.Info("starting a terminal without its script", "terminal", t.Name, "error", err)
	return j.startNewRun(t, c)
}

// startByFile has the app open a shell script, which needs no consent. The script removes itself.
func (j *Jumper) startByFile(t terminal, c run.Command) error {
	file := filepath.Join(j.Dir, "perch-"+rand.Text()[:8]+".command")
	if err := os.MkdirAll(j.Dir, 0o700); err != nil {
		return err
	}
	if err := os.WriteFile(file, []byte("#!/bin/sh\nrm -f -- \"$0\"\nexec "+run.ShellLine(c.Argv...)+"\n"), 0o700); err != nil {
		return err
	}
	c.Argv = []string{"open", "-b", t.App.BundleID, file}
	err := j.Runner.Start(c)
	if err != nil {
		_ = os.Remove(file)
	}
	return err
}
