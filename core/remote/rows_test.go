package remote

import (
	"cmp"
	"encoding/json"
	"errors"
	"reflect"
	"strings"
	"testing"
	"time"

	"perch/core/agent"
	"perch/core/store/config"
)

var box = machine{Remote: config.Remote{Name: "box", SSH: "me@box"}}

func listing(rows ...string) string {
	return `{"version":1,"agents":[` + strings.Join(rows, ",") + `],"problems":[]}`
}

func TestARowKeepsWhatAlertsNeedAndNothingThatNamesAProcess(t *testing.T) {
	noon := time.Date(2026, 3, 2, 12, 0, 0, 0, time.UTC)
	there := agent.Agent{
		ID: "k3f9x2md", Name: "api", Harness: "claude", State: agent.Waiting, Need: agent.NeedApproval, WaitID: "w1", Group: agent.GroupNeedsYou,
		Since: noon, PID: 42, Parent: "aaaa1111", Place: agent.Place{Kind: "tmux"}, AcceptsInput: true,
		Local: agent.Local{
			Start: 7, Job: &agent.Job{ID: "j"}, Transcript: "/t", Focus: agent.FocusOn,
			Finished: noon, Worked: time.Minute, Call: agent.Call{ID: "c1", Text: "make", Command: true},
		},
	}
	want := there
	want.ID, want.Parent, want.Machine, want.PID = "k3f9x2md@box", "aaaa1111@box", "box", 0
	want.Local = agent.Local{Finished: noon, Worked: time.Minute, Call: there.Local.Call, Remote: agent.Remote{ID: there.ID}}
	sent, err := json.Marshal(Publish(agent.Snapshot{Version: 1, Agents: []agent.Agent{there, {ID: "bbbb2222@third", Machine: "third"}}}))
	if err != nil {
		t.Fatal(err)
	}
	if v, err := box.parse(sent); err != nil || !reflect.DeepEqual(v.rows, []agent.Agent{want}) {
		t.Errorf("%s gave %+v, %v", sent, v.rows, err)
	}
	if long := PublicCall(agent.Call{ID: "c", Text: "make\nrm x", Command: true}); long != (agent.Call{ID: "c"}) {
		t.Errorf("published %+v", long)
	}
}

func TestEveryTextOfARowIsCleanedAndBounded(t *testing.T) {
	dirty := "\x1b]0;x\a\n\u202e" + strings.Repeat("e\u0301\u0301", 9000)
	var r Row
	var soil func(reflect.Value)
	soil = func(v reflect.Value) {
		if v.Kind() == reflect.String && v.CanSet() {
			v.SetString(dirty)
		} else if v.Kind() == reflect.Struct {
			for i := range v.NumField() {
				soil(v.Field(i))
			}
		}
	}
	soil(reflect.ValueOf(&r).Elem())
	r.ID, r.Since = "k3f9x2md", time.Date(9999, 12, 31, 23, 0, 0, 0, time.FixedZone("", -7200))
	for _, r.State = range []agent.State{agent.Waiting, r.State} {
		a := box.admit(r)
		shown, err := json.Marshal([]any{a, a.Local})
		if err != nil || len(shown) > 30_000 || strings.Contains(string(shown), `\`) || strings.Contains(string(shown), "\u202e") {
			t.Errorf("%v, %d bytes: %.2000s", err, len(shown), shown)
		}
	}
}

func TestRowsThatCouldMisleadAreLeftOut(t *testing.T) {
	v, err := box.parse([]byte(listing(`{"id":"a;reboot"}`, `{"id":"--help"}`, `{"id":"x@other"}`, `{}`, `{"id":"loop","machine":"desk"}`,
		`{"id":"twice","state":"waiting"}`, `{"id":"twice"}`)))
	if err != nil || len(v.rows) != 1 || v.rows[0].ID != "twice@box" || v.rows[0].Group != agent.GroupNeedsYou {
		t.Errorf("%+v, %v", v.rows, err)
	}
	for sent, want := range map[string]string{
		`{"version":2,"agents":7}`: "upgrade perch here", `{"hello":1}`: "not perch's list", listing(`{"id":7}`): "not perch's list",
		listing(strings.Repeat("{},", mostRows) + "{}"): "more than 500",
	} {
		if _, err := box.parse([]byte(sent)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.40s gave %v", sent, err)
		}
	}
}

func TestACutOffRowStaysAsItWasCutOff(t *testing.T) {
	v, _ := box.parse([]byte(listing(`{"id":"a","state":"waiting","wait_id":"w","accepts_input":true}`, `{"id":"b","state":"stopped"}`)))
	first := v.cutOff("box", errors.New("down"), time.Now())
	if a := first.rows[0]; a.State != agent.Unknown || a.WantsAttention() || a.WaitID != "" || a.AcceptsInput || first.rows[1].State != agent.Stopped {
		t.Errorf("%+v", first.rows)
	}
	if again := first.cutOff("box", errors.New("down"), time.Now().Add(time.Hour)); !reflect.DeepEqual(again, first) || v.rows[0].State != agent.Waiting {
		t.Errorf("%+v, from %+v", again, v)
	}
}

func TestPendingAndTheAlertKeyCrossTheLink(t *testing.T) {
	v, err := box.parse([]byte(listing(
		`{"id":"a","state":"working","pending":{"on":"limit","until":"2026-03-02T17:40:00+01:00"}}`,
		`{"id":"b","state":"done","pending":{"on":"limit"}}`,
		`{"id":"c","state":"working","pending":{"on":"\u001b[2J"}}`,
		`{"id":"d","state":"waiting","wait_id":"w","alert_key":"w+1"}`,
	)))
	if err != nil {
		t.Fatal(err)
	}
	limit := agent.Pending{On: agent.OnLimit, Until: time.Date(2026, 3, 2, 16, 40, 0, 0, time.UTC)}
	for i, want := range []agent.Pending{limit, {}, {}, {}} {
		if v.rows[i].Pending != want {
			t.Errorf("got %+v", v.rows[i])
		}
	}
	if key := Publish(agent.Snapshot{Agents: []agent.Agent{{Local: v.rows[3].Local}}}).Agents[0].AlertKey; key != "w+1" {
		t.Errorf("the alert key is %q", key)
	}
	if stale := v.cutOff("box", errors.New("down"), time.Now()).rows[0]; stale.Pending.On != "" {
		t.Errorf("got %+v", stale)
	}
}

func TestAWaitKnownByAPatternIsNoNewsAfterAReconnect(t *testing.T) {
	var last view
	hear := func(row string) string {
		t.Helper()
		v, err := box.parse([]byte(listing(`{"id":"k3f9x2md","state":"waiting",` + row + `}`)))
		if err != nil {
			t.Fatal(err)
		}
		last = v.after(last)
		return cmp.Or(last.rows[0].Local.AlertKey, last.rows[0].WaitID)
	}
	first := hear(`"wait_id":"seen","detail":"Go on?","since":"2026-01-02T03:04:05Z"`)
	last = last.cutOff("box", errGarbled, time.Now()).after(last)
	for range 2 {
		if again := hear(`"wait_id":"found","detail":"Go on?","since":"2026-01-02T03:04:35Z"`); again != first {
			t.Errorf("the same wait has the keys %q and %q", first, again)
		}
	}
	if next := hear(`"wait_id":"next","detail":"Go on?","since":"2026-01-02T03:05:05Z"`); next == first {
		t.Error("the next wait is no news")
	}
	last = last.cutOff("box", errGarbled, time.Now()).after(last)
	if recorded := hear(`"wait_id":"recorded","detail":"Go on?","session_id":"s"`); recorded != "recorded" {
		t.Errorf("a wait that its records tell apart has the key %q", recorded)
	}
}
