package state

import (
	"bytes"
	"encoding/json"
	"testing"
	"time"

	"perch/core/sys/fuzztest"
)

// A file is refused, or can be changed, saved and read again with nothing lost.
func FuzzLoad(f *testing.F) {
	fuzztest.Seed(f, fuzztest.Files(f, "testdata/*.json")...)
	fuzztest.Seed(f, "", `{"version":2,"seen":[]}`, "\uFEFF"+`{"version":1,"seen":null,"pause":{}}`, `{"version":1,"first_run":"2026-01-01T00:00:00+24:00"}`)
	store := Store{Dir: f.TempDir()}
	f.Fuzz(func(t *testing.T, content string) {
		fuzztest.Write(t, store.Path(), content)
		stored, err := store.Load()
		if err != nil {
			return
		}
		if stored.Version != version {
			t.Fatalf("took a file of version %d", stored.Version)
		}
		stored.See(time.Unix(1, 0), "a")
		stored.Mute("a", true)
		stored.Tell("a", SelfReport{})
		stored.Own("a", Owned{})
		stored.AddHomes("claude", []string{"/a"})
		saved, err := json.Marshal(stored)
		if err != nil {
			t.Fatalf("what was read cannot be saved: %v", err)
		}
		fuzztest.Write(t, store.Path(), string(saved))
		stored, err = store.Load()
		if again, _ := json.Marshal(stored); err != nil || !bytes.Equal(saved, again) {
			t.Errorf("saved %s, and read %s, %v", saved, again, err)
		}
	})
}
