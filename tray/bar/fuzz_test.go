package bar

import (
	"cmp"
	"encoding/json"
	"strings"
	"testing"
	"time"

	"perch/core/agent"
	"perch/core/sys/fuzztest"
	"perch/core/sys/text"
)

// An agent's words add no line, tag or parameter to what a bar is given.
func FuzzRender(f *testing.F) {
	fuzztest.Seed(f, fuzztest.Awkward()...)
	now := time.Unix(1e9, 0)
	render := func(format Format, words string) string {
		return format.Render(agent.Snapshot{
			Agents:   []agent.Agent{{ID: "k3f9x2md", Name: words, Detail: words, Repo: words, State: agent.Waiting, Need: agent.NeedApproval, Group: agent.GroupNeedsYou, Since: now}},
			Problems: []agent.Problem{{Source: "tmux", Message: words}},
		}, now, "/bin/perch")
	}
	markup := map[string][]string{"polybar": {"%{"}, "i3blocks": {"<", ">"}, "tmux": {"#"}, "swiftbar": {"|", `\n`, "\n-"}}
	f.Fuzz(func(t *testing.T, words string) {
		for _, format := range Formats() {
			got, usual := render(format, cmp.Or(text.Line(words), "a")), render(format, "a")
			switch format.Name {
			case "tmux":
				got = strings.ReplaceAll(got, "##", "")
			case "waybar":
				var fields map[string]string
				if err := json.Unmarshal([]byte(got), &fields); err != nil || strings.ContainsAny(fields["text"]+fields["tooltip"], "<>") {
					t.Errorf("waybar: %s, %v", got, err)
				}
			}
			fuzztest.Plain(t, strings.Split(got, "\n")...)
			for _, mark := range append(markup[format.Name], "\n") {
				if strings.Count(got, mark) != strings.Count(usual, mark) {
					t.Errorf("%s gains or loses %q: %q", format.Name, mark, got)
				}
			}
		}
	})
}
