package claude

import (
	"regexp"
	"strings"
	"testing"
	"time"

	"perch/core/agent"
	"perch/core/harness"
	"perch/core/harness/harnesstest"
	"perch/core/sys/fuzztest"
)

// Whatever its files hold, a live session has one row, with a valid state.
func FuzzFiles(f *testing.F) {
	entries, jobs := fuzztest.Files(f, "testdata/registry/*"), fuzztest.Files(f, "testdata/jobs/*")
	transcripts, listing := fuzztest.Files(f, "testdata/transcript/pending-bash.jsonl"), fuzztest.Files(f, "testdata/listing.json")[0]
	own := regexp.MustCompile(`("pid": ?|"procStart": ?")\d+`)
	for i, entry := range append(entries, "{") {
		f.Add(own.ReplaceAllString(entry, "${1}7"), jobs[i%len(jobs)], transcripts[0], listing)
	}
	f.Fuzz(func(t *testing.T, entry, job, transcript, listing string) {
		b := newScene(t)
		b.start(7, b.longAgo())
		b.write("sessions/7.json", []byte(entry))
		b.write("jobs/"+jobID+"/state.json", []byte(job))
		b.write("projects/-home-user-proj/"+sampleSession+".jsonl", []byte(transcript))
		for range 3 {
			ids, rows := map[agent.ID]bool{}, 0
			for _, s := range b.observe() {
				harnesstest.CheckVerdict(t, harness.Verdict{State: s.State, Need: s.Need})
				if s.PID == 7 {
					rows++
				}
				if ids[s.ID] || rows > 1 || (s.WaitID != "") != (s.State == agent.Waiting) {
					t.Fatalf("row %+v", s)
				}
				if path := s.Local.Transcript; path != "" && !strings.HasPrefix(path, b.dir) {
					t.Fatalf("reads %s", path)
				}
				ids[s.ID] = true
			}
			b.later(time.Minute)
			b.news.Outputs = map[string]harness.Output{b.dir: {Stdout: []byte(listing)}}
		}
	})
}

func FuzzTurns(f *testing.F) { harnesstest.FuzzLog(f, base.Decode, "testdata/transcript/*") }

func FuzzArguments(f *testing.F) {
	fuzztest.Seed(f, "claude\x00attach\x00ab12", "claude bg-spare x", "node\x00cli.js\x00--verbose\x00-p")
	f.Fuzz(func(t *testing.T, line string) {
		args, _ := ownArgs(strings.Split(line, "\x00"))
		command, job := subcommand(args), attachedTo(args)
		if !strings.Contains(line, command) || !strings.Contains(line, job) || job != "" && command != "attach" {
			t.Errorf("made up %q %q", command, job)
		}
	})
}
