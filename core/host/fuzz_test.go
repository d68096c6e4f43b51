package host

import (
	"path/filepath"
	"slices"
	"testing"

	"perch/core/host/layout"
	"perch/core/host/options"
	"perch/core/sys/fuzztest"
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

// A target names a pane that is there, or is refused.
func FuzzTarget(f *testing.F) {
	fuzztest.Seed(f, "", "%1", "=work:0.+", "wo*:{end}.{top-right}", "$0:@0.-9", ":^.{left-of}", "{mouse}", "!", "edit", "+3", ".+9223372036854775807", ":-9223372036854775808")
	h := &host{options: options.Global()}
	first := &pane{options: h.options.Child()}
	second := &pane{id: 1, options: h.options.Child()}
	w := h.newWindow(first, 0, layout.Pair{80, 24})
	if err := w.layout.Split(first.id, second.id, layout.Split{Size: -1}); err != nil {
		f.Fatal(err)
	}
	w.adopt(second)
	w.name = "edit"
	w.panes = append(w.panes, second)
	h.sessions = []*session{{name: "work", options: h.options.Child()}}
	h.sessions[0].add(w)
	f.Fuzz(func(t *testing.T, target string) {
		c := &cmdContext{host: h}
		for _, of := range []level{ofSession, ofWindow, ofPane} {
			if p, err := c.find(target, of); (err == nil) != slices.Contains(w.panes, p) {
				t.Errorf("%v, %v", p, err)
			}
		}
		if s, index, err := c.findIndex(target); err == nil && (s != w.session || index < -1) {
			t.Errorf("window %d of %v", index, s)
		}
	})
}
