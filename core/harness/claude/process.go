package claude

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"perch/core/agent"
	"perch/core/harness"
	"perch/core/sys/proc"
)

const (
	// registerGrace is how long a start may take before it is looked into.
	registerGrace = 2 * time.Second
	// silenceGrace is how long a session with no dialog may go without an entry.
	silenceGrace = 10 * time.Second
	// A process at a dialog uses next to no processor time; one that is starting slowly does.
	quietSpell = 400 * time.Millisecond
	quietCPU   = 30 * time.Millisecond
	// lookAgain paces the reading of a screen that has given its verdict.
	lookAgain = 10 * time.Second
	// wrapperDepth allows for a script, a package runner and an interpreter.
	wrapperDepth = 4
)

// process is a running Claude Code, in any role.
type process struct {
	proc.Process
	folder, home string
	role         role
	// registered stays set, so that a session on its way out is not taken for one at a dialog.
	registered bool
	contained  bool
	// child is set when it was told to keep no registry entry.
	child bool

	// What follows is for a session with no entry.
	cwd      string
	lookedAt time.Time
	looking  bool
	verdict  verdict
	trouble  string
}

func (pr *process) identify(table proc.Table, userHome string) (err error) {
	pr.contained = table.Contained(pr.PID)
	pr.cwd, _ = table.Cwd(pr.PID)
	env, _ := table.Env(pr.PID, "CLAUDE_CODE_CHILD_SESSION")
	pr.child = len(env) > 0
	if pr.contained {
		pr.folder = filepath.Join(userHome, defaultFolder)
		return nil
	}
	pr.folder, err = folderOf(table, pr.PID, userHome)
	return err
}

// sightUnregistered returns a session that has no registry entry, as one at a start-up dialog has not.
func (pr *process) sightUnregistered(p *pass) (s harness.Sighting, trouble string, ok bool) {
	if pr.registered || pr.role.command != "" || pr.TTY == "" || p.Within(registerGrace, pr.Started) {
		return s, "", false
	}
	// Between its fork and its exec, a session's child looks like the session.
	if parent, err := p.table.Get(pr.Parent); err == nil && isClaude(parent) && parent.TTY == pr.TTY && pr.sameProgram(p.table, parent) {
		return s, "", false
	}
	if pr.wraps(p.table, pr.Process, wrapperDepth) {
		pr.registered, p.Endings[processID(pr.Ref)] = true, harness.Moved
		return s, "", false
	}
	if pr.look(p); pr.verdict.State == "" {
		return s, "", false
	}
	s = harness.Sighting{
		Agent: agent.Agent{
			ID: processID(pr.Ref), Harness: programName, Name: harness.Nameless(programName, pr.cwd, pr.PID), PID: pr.PID, Cwd: pr.cwd,
			Place: agent.Place{Kind: agent.PlaceTerminal}, Local: agent.Local{Start: pr.Start},
		},
		Started: pr.Started,
	}
	pr.verdict.ApplyTo(&s)
	return s, pr.trouble, true
}

// wraps reports whether the process is a script or a shim of the same name, with the real one below it on its terminal.
func (pr *process) wraps(table proc.Table, above proc.Process, depth int) bool {
	return depth > 0 && slices.ContainsFunc(proc.Children(table, above.PID), func(child proc.Process) bool {
		return child.TTY == pr.TTY && (isClaude(child) && !pr.sameProgram(table, child) || pr.wraps(table, child, depth-1))
	})
}

func (pr *process) sameProgram(table proc.Table, other proc.Process) bool {
	ours, _ := table.Exe(pr.PID)
	theirs, err := table.Exe(other.PID)
	// An upgrade leaves each process only a link of its own to the file.
	return err != nil || ours == theirs || filepath.Base(ours) == "exe" && filepath.Base(theirs) == "exe"
}

// look asks for the screen when a look is due, and judges by it when it comes.
func (pr *process) look(p *pass) {
	if screen, arrived := p.News.Screens[pr.Ref]; arrived {
		pr.looking = false
		pr.judge(p, screen)
	}
	pause := quietSpell
	if pr.verdict.State != "" {
		pause = lookAgain
	}
	if !pr.looking && !p.Within(pause, pr.lookedAt) {
		pr.looking = true
		p.Report.Screens = append(p.Report.Screens, pr.Ref)
	}
	p.Unsettled = p.Unsettled || pr.verdict.State == ""
}

func (pr *process) judge(p *pass, screen harness.Screen) {
	now, err := proc.Find(p.table, pr.Ref)
	if err != nil {
		return
	}
	quiet := !pr.lookedAt.IsZero() && now.CPU-pr.CPU <= quietCPU*max(p.Now.Sub(pr.lookedAt)/quietSpell, 1)
	overdue := p.Now.Sub(pr.Started) >= silenceGrace
	pr.Process, pr.lookedAt, pr.trouble = now, p.Now, ""
	dialog := verdict{State: agent.Waiting, Need: agent.NeedDialog, Since: pr.Started.Truncate(time.Second), Wait: "start-up"}
	switch question := startupQuestion(screen.Text); {
	case now.Suspended:
		pr.verdict = verdict{State: agent.Unknown, Detail: "Suspended before it had started"}
	case question != "":
		dialog.Detail = question
		pr.verdict = dialog
	case pr.contained:
		pr.verdict = verdict{State: agent.Unknown, Detail: harness.Contained}
	case pr.child:
		pr.verdict = verdict{State: agent.Unknown, Detail: "It was started from another session, so it reports no status"}
	case showsInputBox(screen.Text):
		if overdue {
			pr.verdict, pr.trouble = verdict{State: agent.Unknown}, fmt.Sprintf("process %d keeps no file in %s", pr.PID, filepath.Join(pr.home, "sessions"))
		}
	case quiet && (!screen.Readable || strings.TrimSpace(screen.Text) != ""):
		dialog.Detail = "A start-up dialog needs an answer"
		pr.verdict = dialog
	case overdue && pr.verdict.State == "" && p.Now.Sub(pr.Started) >= restartGrace:
		pr.verdict = verdict{State: agent.Unknown, Detail: "It has not finished starting"}
	}
}
