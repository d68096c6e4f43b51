package remote

import (
	"encoding/json"
	"regexp"
	"slices"
	"strings"
	"testing"

	"perch/core/agent"
	"perch/core/sys/fuzztest"
)

func FuzzListing(f *testing.F) {
	fuzztest.Seed(f, `{"version":1,"agents":[{"id":"k3f9x2md","name":"a\u001b[2J","title":"t","harness":"claude","state":"waiting","need":"approval","wait_id":"w",`+
		`"detail":"Bash: ls","since":"2026-12-25T09:00:00Z","group":"needs_you","pid":42,"cwd":"/a","parent":"p","place":{"kind":"tmux","target":"w:%3"},"call_id":"c","command":"ls"}],`+
		`"problems":[{"source":"tmux","message":"a\nb"}]}`, `{"version":1,"agents":[{"id":"a"},{"id":"a"},{"id":"-a"},{"id":"b","machine":"c"},null]}`, `{"version":2}`)
	var box machine
	box.Name = "box"
	idForm := regexp.MustCompile(`^\w[\w-]{0,63}@box$`)
	f.Fuzz(func(t *testing.T, line string) {
		v, _ := box.parse([]byte(line))
		seen := map[agent.ID]bool{}
		for _, a := range v.rows {
			fuzztest.Plain(t, a.Name, a.Title, a.Harness, a.WaitID, a.Detail, a.SessionID, a.Cwd, a.Repo, a.Branch, a.Account, string(a.Parent), a.Place.String(), a.Local.Call.ID, a.Local.Call.Text)
			if a.PID != 0 || a.Local.Start != 0 || a.Local.Job != nil || a.Local.Transcript != "" || !a.Remote() {
				t.Errorf("passes for a row of this machine: %+v", a)
			}
			if seen[a.ID] || !idForm.MatchString(string(a.ID)) || !slices.Contains(agent.States(), a.State) || (a.State == agent.Waiting) != (a.Need != "") {
				t.Errorf("no valid row: %+v", a)
			}
			seen[a.ID] = true
		}
		for _, p := range v.problems {
			fuzztest.Plain(t, p.Source, p.Message)
		}
		if _, err := json.Marshal(v.rows); err != nil || len(v.rows) > mostRows || len(v.problems) > mostProblems {
			t.Errorf("%d rows, %d problems, %v", len(v.rows), len(v.problems), err)
		}
	})
}

func FuzzCleanScreen(f *testing.F) {
	fuzztest.Seed(f, fuzztest.Awkward()...)
	fuzztest.Seed(f, "\x1b[1;38:5:2mok\x1b[m\n\x1b\x1b[2J", strings.Repeat("\r", 600))
	colours := regexp.MustCompile(`\x1b\[[0-9;:]*m|[\n\t]`)
	f.Fuzz(func(t *testing.T, screen string) {
		clean := cleanScreen(screen)
		fuzztest.Plain(t, colours.ReplaceAllString(clean, ""))
		if rows := strings.Count(clean, "\n") + 1; rows > mostScreenRows {
			t.Errorf("%d rows", rows)
		}
	})
}

func FuzzReply(f *testing.F) {
	fuzztest.Seed(f, `{"version":1,"text":"a\u001b","labels":["Yes\n"],"place":{"kind":"tmux"},"turns":[{"role":"x","text":"a\rb","tools":["\u202e"],"at":"0001-01-01T00:00:00+01:00"}],`+
		`"prompt":{"text":"ls","options":[{"number":1,"label":"Yes","description":"d"}],"effects":["allow","deny"]}}`)
	f.Fuzz(func(t *testing.T, line string) {
		var reply Reply
		if json.Unmarshal([]byte(line), &reply) != nil {
			return
		}
		r := reply.cleanResult()
		blocks, oneLiners := r.Text, append([]string{r.Place.String()}, r.Labels...)
		for _, turn := range r.Turns {
			blocks, oneLiners = blocks+turn.Text, append(append(oneLiners, string(turn.Role)), turn.Tools...)
		}
		if r.Prompt != nil {
			blocks += r.Prompt.Text
			for _, o := range r.Prompt.Options {
				oneLiners = append(oneLiners, o.Label, o.Description)
			}
		}
		fuzztest.Plain(t, append(oneLiners, strings.NewReplacer("\n", "", "\t", "").Replace(blocks))...)
		if _, err := json.Marshal(r); err != nil {
			t.Error(err)
		}
	})
}
