package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"runtime"
	"slices"
	"strings"
	"time"

	"perch/core/agent"
	"perch/core/api/control"
	"perch/core/sys/doctor"
	"perch/core/sys/text"
	"perch/launchers/login"
)

func finding(name string, status doctor.Status, detail, cure string) []doctor.Finding {
	return []doctor.Finding{{Name: name, Status: status, Detail: detail, Cure: cure}}
}

func (a *app) examineInstance(context.Context) []doctor.Finding {
	self := finding("version", doctor.OK, fmt.Sprintf("%s for %s/%s at %s", build(), runtime.GOOS, runtime.GOARCH, a.jumper.Self), "")
	running := func(status doctor.Status, detail, cure string) []doctor.Finding {
		return append(self, finding("running", status, detail, cure)...)
	}
	client, err := control.Dial(a.address)
	switch {
	case errors.Is(err, control.ErrNotRunning):
		return running(doctor.Note, "no", "Run `perch` for the icon and notifications. Commands work without it.")
	case err != nil:
		return running(doctor.Problem, "yes, but it does not answer", "If it is suspended, bring it back with `fg`; otherwise end it.")
	}
	defer client.Close()
	detail := "a daemon, with no tray or notifications"
	if client.Tray {
		detail = "the tray"
	}
	detail += fmt.Sprintf(", version %s, pid %d", client.Version, client.PID)
	if client.OlderThan(version()) {
		return running(doctor.Problem, detail, "It is older than this perch. Run `perch`, which takes over.")
	}
	return running(doctor.OK, detail, "")
}

func (a *app) examineLog(context.Context) []doctor.Finding {
	const recent = 7 * 24 * time.Hour
	crash, found := a.log.LastCrash()
	if !found || time.Since(crash.At) > recent {
		return finding("log", doctor.OK, a.log.Path(), "")
	}
	return finding("log", doctor.Problem, "perch crashed "+describeCrash(crash, a.log), "Please report it, with the trace. This line goes after a week.")
}

// examineSettings quotes no fault, since one can quote the file.
func (a *app) examineSettings(context.Context) []doctor.Finding {
	const name, cure = "settings", "`perch config check` gives the line and the fix."
	switch loaded := a.settings.Current(); {
	case loaded.Err != nil:
		return finding(name, doctor.Problem, a.settings.Path+" cannot be read, so the last good settings apply", cure)
	case len(loaded.Skipped) > 0:
		return finding(name, doctor.Problem, a.settings.Path+" has "+text.Count(len(loaded.Skipped), "mistake"), cure)
	case loaded.Found:
		return finding(name, doctor.OK, a.settings.Path, "")
	}
	return finding(name, doctor.OK, "the defaults, with no "+a.settings.Path, "")
}

func (a *app) examineLogin(context.Context) []doctor.Finding {
	const name = "launch at login"
	program, err := a.loginState()
	switch advice := login.Advice(os.Getenv, program); {
	case err != nil:
		return finding(name, doctor.Problem, "on, but "+a.loginItem().Where()+" names no program that exists", "Run `perch login on` again.")
	case program == "":
		return finding(name, doctor.Note, "off", "Run `perch login on`.")
	case advice != "":
		return finding(name, doctor.Note, "on, starts "+program, advice)
	}
	return finding(name, doctor.OK, "on, starts "+program, "")
}

func (a *app) examineShell(context.Context) []doctor.Finding {
	if runtime.GOOS == "windows" {
		return nil
	}
	if _, err := a.shell.Environ(); err != nil {
		return finding("login shell", doctor.Note, "does not give its PATH, so at login only the usual folders are searched",
			"Set SHELL, or give what is missing under [paths] in the settings.")
	}
	return finding("login shell", doctor.OK, "gives its PATH", "")
}

// examineProblems names only their sources, since a message can name a session or a project.
func examineProblems(list agent.Snapshot) doctor.Check {
	return func(context.Context) []doctor.Finding {
		var sources []string
		for _, p := range list.Problems {
			if p.Source != "settings" && !slices.Contains(sources, p.Source) {
				sources = append(sources, p.Source)
			}
		}
		if len(sources) == 0 {
			return nil
		}
		return finding("list", doctor.Problem, "problems with "+strings.Join(sources, ", "), "`perch ls` prints each with its cure.")
	}
}

// examineFolders lists the config folders in which perch has found a program's files, and those that the settings add.
func (a *app) examineFolders(program string) doctor.Check {
	return func(context.Context) (findings []doctor.Finding) {
		stored, _ := a.actor.State.Load()
		set := a.settings.Current().Folders[program]
		for _, dir := range slices.Compact(slices.Sorted(slices.Values(slices.Concat(stored.Homes[program], set)))) {
			if _, err := os.ReadDir(dir); err == nil {
				findings = append(findings, finding(program+" folder", doctor.OK, dir, "")...)
			} else if slices.Contains(set, dir) {
				findings = append(findings, finding(program+" folder", doctor.Problem, dir+" cannot be read", "Correct it under [config_folders] in the settings.")...)
			}
		}
		return findings
	}
}
