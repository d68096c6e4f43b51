package claude

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"perch/core/agent"
	"perch/core/harness"
	"perch/core/sys/text"
)

type jobState string

const (
	jobDone    jobState = "done"
	jobFailed  jobState = "failed"
	jobStopped jobState = "stopped"
	jobBlocked jobState = "blocked"
	jobWorking jobState = "working"
)

type tempo string

const (
	tempoActive  tempo = "active"
	tempoBlocked tempo = "blocked"
)

// jobFile is jobs/<id>/state.json.
type jobFile struct {
	State    jobState `json:"state"`
	Tempo    tempo    `json:"tempo"`
	Detail   string   `json:"detail"`
	Needs    string   `json:"needs"`
	NeedsAsk struct {
		ID string `json:"id"`
	} `json:"needsAsk"`
	Intent         string    `json:"intent"`
	Name           string    `json:"name"`
	NameSource     string    `json:"nameSource"`
	SessionID      string    `json:"sessionId"`
	Cwd            string    `json:"cwd"`
	CreatedAt      timestamp `json:"createdAt"`
	UpdatedAt      timestamp `json:"updatedAt"`
	LastTerminalAt timestamp `json:"lastTerminalAt"`
}

func (f jobFile) complete() bool { return f.State != "" }

// job is a background job, with or without a process.
type job struct {
	document
	id         string
	file       jobFile
	transcript *transcript
	// staffedAt is when it was last known to have a worker.
	staffedAt time.Time
	staffed   bool
}

func newJob(dir string) *job {
	return &job{id: filepath.Base(dir), document: document{path: filepath.Join(dir, "state.json")}}
}

// crew is the processes behind a job.
type crew struct {
	// worker is the live one, if any.
	worker *session
	// died is set when a worker was killed and left its entry.
	died bool
	// supervised is set when a daemon runs that would start a worker for the job.
	supervised bool
}

func crewOf(entries []*session, processes []*process) crew {
	var c crew
	var lastStart time.Time
	for _, s := range entries {
		if s.alive {
			c.worker = s
		} else if started := s.entry.StartedAt.time(); started.After(lastStart) {
			c.died, lastStart = true, started
		}
	}
	// A daemon does not restart the workers that died with an earlier one.
	c.supervised = slices.ContainsFunc(processes, func(pr *process) bool {
		return pr.role.command == "daemon" && (!c.died || pr.Started.Before(lastStart))
	})
	return c
}

func (j *job) refresh(p *pass, c crew) {
	staffed := c.worker != nil
	if j.due() || staffed != j.staffed || p.Changed[j.path] || p.Changed[filepath.Dir(j.path)] {
		load(&j.document, p, &j.file)
	}
	if staffed || j.staffed {
		j.staffedAt = p.Now
	}
	j.staffed = staffed
	// An old job that has ended changes only by getting a worker, so hundreds of them need no watches.
	if staffed || !j.archived(p) {
		p.Paths = append(p.Paths, filepath.Dir(j.path), j.path)
	}
}

func (j *job) archived(p *pass) bool {
	ended := j.file.State == jobDone || j.file.State == jobFailed || j.file.State == jobStopped
	return ended && p.Now.Sub(j.file.UpdatedAt.Time) > 24*time.Hour
}

func (j *job) sight(p *pass, homeDir string, c crew, processes []*process, program string) harness.Sighting {
	s := harness.Sighting{
		Agent: agent.Agent{
			ID: jobRowID(homeDir, j.id), Harness: programName,
			Name: cmp.Or(j.file.Name, j.file.Intent, j.id), Named: j.file.NameSource == "user",
			SessionID: j.file.SessionID, Cwd: j.file.Cwd,
			Place: agent.Place{Kind: agent.PlaceBackground, Target: j.id},
			Local: agent.Local{Job: &agent.Job{ID: j.id, Home: homeDir, Program: program}},
		},
		Started: j.file.CreatedAt.Time,
	}
	for _, pr := range processes {
		if pr.role.views(j.id) {
			s.Local.Job.Viewers = append(s.Local.Job.Viewers, pr.PID)
		}
	}
	slices.Sort(s.Local.Job.Viewers)
	seek := p.Changed[j.path]
	if w := c.worker; w != nil {
		s.PID, s.Local.Start, s.SessionID = w.process.PID, w.process.Start, w.entry.SessionID
		s.Local.Version = w.entry.Version
		s.Named = s.Named || w.entry.NameSource == "user"
		// An unnamed worker is registered under the job's id.
		if w.entry.Name != "" && w.entry.Name != j.id {
			s.Name = w.entry.Name
		}
		seek = seek || w.stirring(p)
	}
	if c.worker != nil || !j.archived(p) {
		j.transcript = j.transcript.follow(p, homeDir, s.Cwd, s.SessionID, seek)
	} else {
		j.transcript = &transcript{}
	}
	s.Title = cmp.Or(j.transcript.title(), j.file.Name, text.FirstLine(j.file.Intent))
	s.Branch = j.transcript.branch
	j.judge(p, homeDir, c).ApplyTo(&s)
	return s
}

// justMoved is a conversation that was sent to the background with nothing to do.
func (f jobFile) justMoved() bool {
	return f.Tempo == tempoBlocked && strings.HasPrefix(f.Needs, "send a prompt")
}
