package config

import (
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"perch/core/sys/fuzztest"
)

// Whatever the file says, the settings that come of it are ones that the rest of perch can rely on.
func FuzzSettings(f *testing.F) {
	fuzztest.Seed(f, fuzztest.Files(f, "testdata/*.toml", "template.toml")...)
	fuzztest.Seed(f, "[notify]\nquiet_hours = '10pm to 7.30am'", "[mcp]\nhttp = '[::1]:80'", "[[program]]\nname = 'x'\ncommand = '(?i)a|\\Qb'")
	file := &File{Path: "config.toml", Home: f.TempDir(), Names: Names{
		Terminals: []string{"kitty"}, Programs: []string{"claude", "codex"}, Multiplexers: []string{"tmux"}, WithFolders: []string{"claude"}, Servers: []string{"codex"},
	}}
	noon := time.Date(2026, 6, 1, 12, 0, 0, 0, time.UTC)
	f.Fuzz(func(t *testing.T, content string) {
		s, skipped, err := file.parse([]byte(content))
		fuzztest.Plain(t, (&Loaded{Mistakes: skipped, Err: err}).Problems()...)
		if err != nil && !reflect.DeepEqual(s, Defaults()) {
			t.Errorf("part of a refused file applies: %+v", s)
		}
		if s.MCP.HTTP.IsValid() && !s.MCP.HTTP.Addr().IsLoopback() {
			t.Errorf("MCP is served on %v", s.MCP.HTTP)
		}
		if s.Open != OpenReuse && s.Open != OpenNewWindow || s.Notify.Remind < 0 || s.OnEvent.After < 0 {
			t.Errorf("out of range: %+v", s)
		}
		if quiet := s.Notify.Quiet; quiet != (Hours{}) && quiet.Cover(noon) == quiet.Cover(quiet.Next(noon)) {
			t.Errorf("%+v has no edge at %v", quiet, quiet.Next(noon))
		}
		for _, r := range s.Remotes {
			if (r.SSH == "") == (r.Command == nil) || strings.HasPrefix(r.SSH, "-") || r.Name == "" || strings.ContainsAny(r.Name, "@ $'\"") {
				t.Errorf("remote %+v", r)
			}
		}
		for _, p := range s.Programs {
			for _, pattern := range []string{p.Command, p.Working.Title, p.Working.Screen, p.Waiting.Title, p.Waiting.Screen} {
				if _, err := regexp.Compile("(?m)" + pattern); err != nil {
					t.Error(err)
				}
			}
		}
		for _, r := range slices.Concat(s.Hide, s.Mute) {
			if reflect.DeepEqual(r, Rule{}) {
				t.Error("a rule matches every agent")
			}
		}
	})
}
