package claude

// Claude Code tells an account's quota, and a session's window and cost, only to the command that makes its status line.
// `perch statusline` notes them in a file, which the observer follows.

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"perch/core/agent"
	"perch/core/harness"
	"perch/core/store/state"
	"perch/core/sys/doctor"
	"perch/core/sys/files"
	"perch/core/sys/run"
	"perch/core/sys/text"
)

const (
	statusSetting = `"statusLine": {"type": "command", "command": "perch statusline"}`
	// mostNotes bounds the sessions in the file.
	mostNotes = 100
	// noteGrace is how far the status line may trail a reply. Later than that, it is no longer perch's.
	noteGrace = time.Minute
)

// statusInput is what the command is given.
type statusInput struct {
	SessionID  string              `json:"session_id"`
	Transcript string              `json:"transcript_path"`
	Model      struct{ ID string } `json:"model"`
	Cost       struct {
		USD       float64 `json:"total_cost_usd"`
		APIMillis int64   `json:"total_api_duration_ms"`
	} `json:"cost"`
	Context struct {
		Tokens int `json:"total_input_tokens"`
		Window int `json:"context_window_size"`
	} `json:"context_window"`
	Cache struct {
		ExpiresAt int64 `json:"expires_at"`
		Tokens    int   `json:"recache_tokens_if_cold"`
	} `json:"prompt_cache"`
	Limits struct {
		FiveHour statusLimit `json:"five_hour"`
		SevenDay statusLimit `json:"seven_day"`
	} `json:"rate_limits"`
}

type statusLimit struct {
	UsedPercent *float64 `json:"used_percentage"`
	ResetsAt    int64    `json:"resets_at"`
}

func unix(seconds int64) time.Time { return agent.PrintableTime(harness.Millis(seconds * 1000).Time()) }

func (in statusInput) usage() agent.Usage {
	u := agent.Usage{Model: in.Model.ID, ContextTokens: in.Context.Tokens, ContextWindow: in.Context.Window, CostUSD: in.Cost.USD}
	if in.Cache.Tokens >= harness.LargeCache {
		u.CacheExpires = unix(in.Cache.ExpiresAt)
	}
	return u.Cleaned(text.Fit)
}

func (in statusInput) quotas(asOf time.Time) (quotas []agent.Quota) {
	add := func(minutes int, l statusLimit) {
		if l.UsedPercent != nil {
			quotas = append(quotas, agent.Quota{Harness: programName, WindowMinutes: minutes, UsedPercent: *l.UsedPercent, ResetsAt: unix(l.ResetsAt), AsOf: asOf})
		}
	}
	add(5*60, in.Limits.FiveHour)
	add(7*24*60, in.Limits.SevenDay)
	return quotas
}

// notes is the content of the file. It holds figures and ids, and nothing that anyone wrote.
type notes struct {
	// Sessions has the latest last.
	Sessions []note        `json:"sessions"`
	Quotas   []state.Quota `json:"quotas"`
}

type note struct {
	SessionID string      `json:"session_id"`
	At        time.Time   `json:"at"`
	Usage     agent.Usage `json:"usage"`
	// APIMillis grows with each reply, and RepliedAt is when it last did.
	APIMillis int64     `json:"api_ms"`
	RepliedAt time.Time `json:"replied_at"`
}

func (n notes) of(sessionID string) (found note) {
	if i := slices.IndexFunc(n.Sessions, func(s note) bool { return s.SessionID == sessionID }); i >= 0 {
		found = n.Sessions[i]
	}
	return found
}

// take adds a session's input, and reports whether that was news.
func (n *notes) take(in statusInput, now time.Time) bool {
	before := n.of(in.SessionID)
	next := note{SessionID: in.SessionID, At: before.At, Usage: in.usage(), APIMillis: in.Cost.APIMillis, RepliedAt: before.RepliedAt}
	// The line is also made at rest, with the quota of the last reply, however long ago that was.
	if next.APIMillis != before.APIMillis {
		next.RepliedAt = now
		if info, err := os.Stat(in.Transcript); err == nil && before.At.IsZero() {
			next.RepliedAt = info.ModTime().UTC()
		}
	}
	// Until the next reply it goes on telling of the cache of the model before (2.1.358).
	atRest := next.APIMillis == before.APIMillis && next.Usage.ContextTokens == before.Usage.ContextTokens
	if atRest && (next.Usage.Model != before.Usage.Model || before.Usage.CacheExpires.IsZero()) {
		next.Usage.CacheExpires = time.Time{}
	}
	var found []state.Quota
	for _, q := range in.quotas(next.RepliedAt) {
		// The transcript is in a project's folder, in the config folder's `projects`.
		if filepath.IsAbs(in.Transcript) && next.APIMillis > 0 {
			found = append(found, state.Quota{Quota: q, Home: files.Resolve(filepath.Join(in.Transcript, "..", "..", ".."))})
		}
	}
	quotas := state.NewestQuotas(now, n.Quotas, found)
	if next == before && slices.Equal(quotas, n.Quotas) {
		return false
	}
	next.At = now
	n.Sessions = slices.DeleteFunc(n.Sessions, func(s note) bool { return s.SessionID == in.SessionID })
	n.Sessions = append(n.Sessions[max(len(n.Sessions)-mostNotes+1, 0):], next)
	n.Quotas = quotas
	return true
}

// StatusLine is what `perch statusline` does with Claude Code's input.
type StatusLine struct {
	// StateDir is perch's own.
	StateDir string
}

// path is in a folder of its own, so that its writes are no change of the state folder's.
func (s StatusLine) path() string { return filepath.Join(s.StateDir, "statusline", "claude.json") }

// Help returns the words of the command's help.
func (StatusLine) Help() (short, long, example string) {
	short = "As Claude Code's status line, note its quota, context window and cost"
	long = `Note Claude Code's quota, context window and cost, which it tells only to its status line.
Print a short line, or run COMMAND with the same input and pass on its output and exit code.
A COMMAND of one word is a shell line. In ~/.claude/settings.json:

  ` + statusSetting
	example = "  perch statusline -- ~/.claude/statusline.sh\n  perch statusline -- 'jq -r .cwd | xargs basename'"
	return short, long, example
}

func parseStatus(input []byte) (in statusInput, err error) {
	if harness.Decode(input, &in) != nil || !sessionIDForm.MatchString(in.SessionID) || len(in.SessionID) > 100 {
		return in, errors.New("standard input is not what Claude Code gives its status line")
	}
	return in, nil
}

// Words returns perch's own short line.
func (StatusLine) Words(input []byte, now time.Time) (string, error) {
	in, err := parseStatus(input)
	usage := in.usage()
	usage.CacheExpires = time.Time{}
	parts := []string{usage.Describe(now)}
	current := slices.DeleteFunc(in.quotas(now), func(q agent.Quota) bool { return !now.Before(q.Expires()) })
	for _, q := range (agent.Snapshot{Quotas: current}).TightestQuotas() {
		parts = append(parts, q.Describe(now))
	}
	return strings.Join(parts, " · "), err
}

// Note records the figures in the input. Any number of sessions may do so at once.
func (s StatusLine) Note(ctx context.Context, input []byte) error {
	in, err := parseStatus(input)
	if err != nil {
		return err
	}
	path := s.path()
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	lock := files.Lock(path + ".lock")
	if _, err := lock.TryLockContext(ctx, time.Millisecond); err != nil {
		return fmt.Errorf("cannot lock %s: %w", path, err)
	}
	defer lock.Close()
	n := harness.ReadJSON[notes](path)
	if !n.take(in, time.Now().UTC()) {
		return nil
	}
	content, err := json.Marshal(n)
	if err != nil {
		return err
	}
	return files.ReplaceUnsynced(path, content, 0o600)
}

// follow returns the Annotate of the Spec.
func (s StatusLine) follow() func(*harness.Pass) {
	var reading harness.Reread[notes]
	var n notes
	begun := false
	return func(p *harness.Pass) {
		read, finished := reading.Run(p, p.Watch(s.path()) || !begun, func() notes { return harness.ReadJSON[notes](s.path()) })
		begun = true
		if finished {
			n = read
		}
		p.Quotas = append(p.Quotas, n.Quotas...)
		for i := range p.Sightings {
			row := &p.Sightings[i]
			if noted := n.of(row.SessionID); !noted.At.IsZero() && row.UsedAt.Sub(noted.At) < noteGrace {
				row.Usage = noted.over(row.Usage)
			}
		}
	}
}

// over completes what the transcript says, which is the first to know of the context.
func (n note) over(recorded agent.Usage) agent.Usage {
	u := n.Usage
	u.Model = cmp.Or(u.Model, recorded.Model)
	if u.ContextTokens != recorded.ContextTokens {
		u.ContextTokens = recorded.ContextTokens
		u.CacheExpires = recorded.CacheExpires
	}
	return u
}

// examine goes by the notes, since Claude Code's settings may hold secrets.
func (s StatusLine) examine(runner run.Runner) doctor.Check {
	return func(context.Context) []doctor.Finding {
		if _, err := runner.Look(programName); err != nil {
			return nil
		}
		f := doctor.Finding{
			Name: "claude status line", Status: doctor.Note, Detail: "not perch's, so Claude Code's quota and cost are not shown",
			Cure: `In ~/.claude/settings.json set ` + statusSetting +
				`. To keep the line that you have, use "perch statusline -- 'YOUR COMMAND'".`,
		}
		if sessions := harness.ReadJSON[notes](s.path()).Sessions; len(sessions) > 0 {
			f.Status = doctor.OK
			f.Detail = "last noted usage on " + sessions[len(sessions)-1].At.Local().Format("2 January at 15:04")
			f.Cure = ""
		}
		return []doctor.Finding{f}
	}
}
