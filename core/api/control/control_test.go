package control

import (
	"bytes"
	"encoding/json"
	"testing"

	"perch/core/sys/fuzztest"
)

func FuzzFrame(f *testing.F) {
	fuzztest.Seed(f, `{"snapshot":{"version":1,"agents":[{"id":"k3f9x2md","state":"waiting"}],"problems":[]},"locals":[{"start":7,"call":{"id":"c"},"job":{"id":"j"}}]}`,
		`{"snapshot":{"agents":[{},{}]},"locals":[{}]}`, `{"locals":[{},{}]}`)
	f.Fuzz(func(t *testing.T, line string) {
		var first, second frame
		if json.Unmarshal([]byte(line), &first) != nil {
			return
		}
		sent, err := json.Marshal(frameOf(first.snapshot()))
		if err != nil {
			return
		} // a time that no server could have sent
		err = json.Unmarshal(sent, &second)
		if again, _ := json.Marshal(frameOf(second.snapshot())); err != nil || !bytes.Equal(sent, again) {
			t.Errorf("%s arrives as %s, %v", sent, again, err)
		}
	})
}

// Two perches never each take the other for the older.
func FuzzOlderThan(f *testing.F) {
	f.Add("1.10.0-rc1", "v1.10.0+abc")
	f.Add("dev", "1.9")
	f.Fuzz(func(t *testing.T, a, b string) {
		if (Instance{Version: a}).OlderThan(a) || (Instance{Version: a}).OlderThan(b) && (Instance{Version: b}).OlderThan(a) {
			t.Errorf("%q and %q have no order", a, b)
		}
	})
}

func TestVersionsInOrder(t *testing.T) {
	versions := []string{"dev", "0.1.0", "0.9.9", "v0.10.0-rc1", "0.10.0+build-7", "1.0.0"}
	for i, running := range versions {
		for j, started := range versions {
			if got := (Instance{Version: running}).OlderThan(started); got != (i < j) {
				t.Errorf("%s older than %s = %v", running, started, got)
			}
		}
	}
}
