package roster

import (
	"encoding/json"
	"errors"
	"strings"
	"testing"
	"time"

	"github.com/charmbracelet/x/ansi"

	"perch/core/agent"
	"perch/core/harness"
	"perch/core/sys/fuzztest"
)

// Whatever an agent's files say, its row is plain text of a bounded size, and the list can be printed.
func FuzzRow(f *testing.F) {
	for _, words := range fuzztest.Awkward() {
		f.Add(words, noon.UnixMilli())
	}
	f.Add("microseconds", noon.UnixMicro())
	f.Add(strings.Repeat("e\u0301\u0301", 5000), -noon.UnixMicro())
	f.Fuzz(func(t *testing.T, words string, millis int64) {
		s, at := newStage(t), time.UnixMilli(millis)
		s.sight(harness.Sighting{Agent: agent.Agent{
			ID: "a", State: agent.Done, Since: at, Local: agent.Local{Finished: at}, Place: agent.Place{Target: words},
			Name: words, Title: words, Detail: words, SessionID: words, Cwd: words, Repo: words, Branch: words, Account: words,
		}})
		list, _ := s.List(s.now, &s.stored)
		a := list[0]
		fuzztest.Plain(t, a.Name, a.Title, a.Detail, a.SessionID, a.Cwd, a.Repo, a.Branch, a.Account, a.Place.Target)
		_, rowErr := json.Marshal(a)
		_, localErr := json.Marshal(a.Local)
		if err := errors.Join(rowErr, localErr); err != nil || a.Name == "" || ansi.StringWidth(a.Name) > nameWidth || ansi.StringWidth(a.Detail) > detailWidth {
			t.Errorf("%+v, %v", a, err)
		}
	})
}
