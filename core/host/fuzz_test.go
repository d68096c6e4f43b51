package host

import (
	"path/filepath"
	"testing"

	"perch/core/fuzztest"
	"perch/core/host/options"
)

// Settings are only stored: no command in them runs. Each key that they bind can be pressed.
func FuzzSettings(f *testing.F) {
	fuzztest.Seed(f, fuzztest.Files(f, "testdata/*.toml")...)
	fuzztest.Seed(f, "[keys.root]\n'^B' = 'if x { neww }'\nWheelUpPane = {repeat = 1}\n[options]\nPrefix = 'none'")
	path := filepath.Join(f.TempDir(), "mplex.toml")
	f.Fuzz(func(t *testing.T, content string) {
		fuzztest.Write(t, path, content)
		h := &host{handlers: handlers(), options: options.Global(), tables: map[string]keyTable{}}
		fuzztest.Plain(t, h.applySettings(path)...)
		for _, table := range h.tables {
			for key := range table {
				if name, err := keyName(key); err != nil || name != key {
					t.Errorf("%q is bound, and a press is called %q, %v", key, name, err)
				}
			}
		}
	})
}
