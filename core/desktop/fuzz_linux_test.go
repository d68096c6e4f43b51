package desktop

import (
	"encoding/json"
	"strings"
	"testing"

	"perch/core/sys/fuzztest"
	"perch/core/sys/run/runtest"
)

func FuzzSwayTree(f *testing.F) {
	fuzztest.Seed(f, `{"id":1,"nodes":[{"id":2,"nodes":[{"id":5,"pid":40,"name":"api","focused":true}],"floating_nodes":[{"id":6,"pid":41,"name":null}]}]}`)
	f.Fuzz(func(t *testing.T, reply string) {
		var tree swayNode
		if json.Unmarshal([]byte(reply), &tree) != nil {
			return
		}
		for _, w := range tree.windows() {
			// The id goes into a command of sway's.
			if w.PID <= 0 || strings.Trim(w.ID, "-0123456789") != "" {
				t.Errorf("%+v", w)
			}
		}
	})
}

func FuzzXauthority(f *testing.F) {
	const entry = "\x01\x00\x00\x03box\x00\x010\x00\x12" + cookieScheme + "\x00\x100123456789abcdef"
	f.Add(entry, ":0.0")
	f.Add("\xff\xff\x00\x00\x00\x00\x00\x01x\x00\x00"+entry, "unix:../1")
	f.Fuzz(func(t *testing.T, authority, display string) {
		number, local := displayNumber(display)
		if local && strings.Trim(number, "0123456789") != "" {
			t.Errorf("%q is the display %q", display, number)
		}
		cookie := findCookie([]byte(authority), "box", number)
		if cookie != nil && !strings.Contains(authority, cookieScheme) || len(greeting(cookie))%4 != 0 {
			t.Errorf("greets with %q", greeting(cookie))
		}
		if got := findCookie([]byte(entry+authority), "box", "0"); string(got) != "0123456789abcdef" {
			t.Errorf("what follows an entry makes it %q", got)
		}
	})
}

func FuzzWezTermClients(f *testing.F) {
	fuzztest.Seed(f, `[{"focused_pane_id":null},{"focused_pane_id":3}]`, "[]", "no server")
	f.Fuzz(func(t *testing.T, reply string) {
		runner := runtest.New(t)
		runner.Expect("wezterm", "cli", "--no-auto-start", "list-clients", "--format", "json").Prints(reply)
		pane, err := weztermTab{runner: runner, program: "wezterm"}.front(t.Context())
		if (err == nil) == (pane == "") || !strings.Contains(reply, pane) {
			t.Errorf("pane %q, %v", pane, err)
		}
	})
}
