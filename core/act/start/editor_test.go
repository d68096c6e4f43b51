package start

import (
	"net/url"
	"os"
	"path/filepath"
	"testing"

	"perch/core/agent"
	"perch/core/harness"
	"perch/core/mux"
	"perch/core/sys/run"
)

func TestALateEditorTakesAnEmptyOfferAndOnlyTheNextRunsThePersonsOwn(t *testing.T) {
	offer, draft := filepath.Join(t.TempDir(), "offer"), filepath.Join(t.TempDir(), "draft")
	if os.WriteFile(offer, nil, 0o600) != nil || os.WriteFile(draft, []byte("mine"), 0o600) != nil {
		t.Fatal("cannot write the files")
	}
	for _, want := range []bool{false, true} {
		ran := false
		err := Edit(url.QueryEscape(offer), []string{"vi", draft}, func(run.Command) error {
			ran = true
			return nil
		})
		if text, _ := os.ReadFile(draft); err != nil || ran != want || string(text) != "mine" {
			t.Errorf("ran %v, error %v, draft %q", ran, err, text)
		}
	}
}

type unreservedOpener struct{ someOpener }

func (unreservedOpener) Kind() agent.PlaceKind { return "tuios" }
func (unreservedOpener) CannotReserve()        {}

func TestAPaneThatCannotBeReservedKeepsItsEditorAndGetsAWarning(t *testing.T) {
	for opener, pasted := range map[mux.Opener]bool{someOpener{}: false, unreservedOpener{}: true} {
		warned := false
		env := map[string]string{"VISUAL": "nano"}
		l := Launcher{Self: "/bin/perch", Warn: func(string) { warned = true }}
		l.standInAsEditor(opener, env, harness.Editor{Variable: "VISUAL"}, "offer")
		if warned != pasted || (env["VISUAL"] == "nano") != pasted {
			t.Errorf("%T: warned %v, %q", opener, warned, env)
		}
	}
}
