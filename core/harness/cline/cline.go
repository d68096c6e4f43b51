// Package cline watches the Cline CLI through the two files of each session: a manifest with its status, and its messages.
package cline

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"perch/core/agent"
	"perch/core/harness"
	"perch/core/sys/files"
	"perch/core/sys/proc"
)

const (
	title      = "Cline"
	screenPace = 2 * time.Second
	// approvalGrace is how long an automatic approval may take. The status is `pending` for those too.
	approvalGrace = 600 * time.Millisecond
)

var spec = harness.Spec{
	Name: "cline", Title: title,
	// npm's wrapper around it is `node`, and is left out.
	Processes: []string{"cline", ".cline"},
	Args: harness.Syntax{
		Valued: "--auto-approve -c --cwd --thinking --compaction --id -P --provider -k --key -m --model -s --system --retries -t --timeout --config --data-dir --hooks-dir",
		NoSession: "auth config plugin skill connect mcp doctor hook schedule hub update version kanban " +
			"--cline-hub-daemon -z --zen --kanban --update -V --version -h --help",
		Headless: "--json --acp",
	},
	Inspect: inspect,
	Home:    harness.Folder{Variable: "CLINE_DIR", Default: ".cline", Inside: "data"},
	Watch:   newHome,
}

// Program returns all that perch can do with Cline.
func Program(k harness.Kit) harness.Program {
	program := spec.Program(k)
	program.Reader = reader{}
	return program
}

// inspect follows the other ways to name its folder.
func inspect(table proc.Table, pr *harness.Process) (ours bool) {
	const variable = "CLINE_DATA_DIR"
	env, _ := table.Env(pr.PID, variable) // the kit drops a process that hides its environment
	dir := cmp.Or(pr.Args.Value("--data-dir"), env[variable])
	if config := pr.Args.Value("--config"); dir == "" && config != "" {
		dir = filepath.Join(config, "data")
	}
	if dir != "" {
		pr.Home = files.Resolve(pr.Abs(dir))
	}
	return harness.NoChildOf(pr.Name)(table, pr)
}

func (s *session) judge(p *harness.Pass) harness.Verdict {
	// A subagent's prompt and the first sign-in are in no file.
	if !s.Headless && (s.manifest.Status == "" || s.manifest.isUnderWay()) {
		if !s.Look(p, screenPace, time.Time{}) {
			return harness.Undecided()
		}
		if strings.Contains(s.Screen.Text, "Connect a model provider to get started") {
			return s.AtDialog("It needs a provider to sign in to")
		}
	}
	switch {
	case s.Contained:
		return harness.Unknown(harness.Contained)
	case s.doubt:
		return harness.Unknown("Several run in its folder, and with its telemetry off no file says whose session is whose")
	case s.reading.Overdue(p):
		return harness.Slow(p, s.dir)
	case s.reading.Busy():
		return harness.Undecided()
	case s.err != nil:
		p.Problem("cannot read a session's records: %v", s.err)
		return harness.Unknown("Its records cannot be read")
	// Nothing is written before the first message, and whatever is older than the process is no news.
	case s.manifest.Status == "", s.manifest.written.Before(s.Started):
		return harness.Verdict{State: agent.Idle, Since: s.Began()}
	case s.manifest.isUnderWay():
		return s.underWay(p)
	case !slices.Contains([]string{"idle", "completed", "failed", "cancelled"}, s.manifest.Status):
		return harness.UnknownFormat(p, title, s.dir)
	case s.fold.Stage != harness.TurnEnded || s.fold.Touched.Before(s.Started):
		return harness.Verdict{State: agent.Idle, Since: s.fold.Touched}
	// A queued message may follow.
	case p.Within(harness.FollowGrace, s.manifest.written):
		return harness.Undecided()
	}
	return s.fold.Outcome
}

func (s *session) underWay(p *harness.Pass) harness.Verdict {
	fold, since := s.fold, s.manifest.written
	// A new message is written only with the first reply to it.
	if fold.Stage != harness.MidTurn || fold.Began.Before(s.Started) {
		fold = harness.Fold{Began: since}
	}
	changed := slices.MaxFunc([]time.Time{since, fold.Touched}, time.Time.Compare)
	onScreen := func(words string) bool {
		return s.Screen.At.After(changed.Add(screenPace)) && strings.Contains(s.Screen.Text, "\n "+words)
	}
	v := harness.Verdict{State: agent.Waiting, Need: agent.NeedApproval, Detail: fold.SomeCall(), Since: changed, Wait: changed.String()}
	switch {
	case s.manifest.Status == "pending" && p.Within(approvalGrace, since):
		p.Unsettled = true
	case s.manifest.Status == "pending", onScreen("Cline needs permission"):
		return v
	case len(fold.Calls) == 1 && fold.Calls[0].Need != "", onScreen("Cline is asking a question"):
		v.Need = agent.NeedQuestion
		return v
	}
	return fold.Working()
}
