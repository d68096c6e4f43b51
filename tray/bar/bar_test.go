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

func renderAll(agents ...agent.Agent) map[string]string {
	all := map[string]string{}
	for _, f := range Formats() {
		all[f.Name] = strings.ReplaceAll(f.Render(agent.Snapshot{Agents: agents}, time.Now(), "/opt/my apps/perch"), zeroWidthSpace, "_")
	}
	return all
}

func TestAnAgentsTextStaysTextInEveryBar(t *testing.T) {
	got := renderAll(
		agent.Agent{ID: "k3f9x2md", Name: `--<b>&%{A}#(x)|\n`, State: agent.Waiting, Group: agent.GroupNeedsYou, Detail: "a | b"},
		agent.Agent{ID: "7498z9sb", Name: "web", State: agent.Working, Group: agent.GroupWorking},
	)
	const plain = " | emojize=false symbolize=false"
	const runs = plain + ` bash="/opt/my apps/perch" `
	for name, want := range map[string]string{
		"waybar": `{"text":"--\u0026lt;b\u0026gt;\u0026amp;%{A}#(x)|\\n needs you · 1 working","tooltip":"1 needs you · 1 working\nNeeds you\n` +
			`    --\u0026lt;b\u0026gt;\u0026amp;%{A}#(x)|\\n — a | b\nWorking\n    web","class":"waiting"}`,
		"polybar":  `%{F#f07c12}--<b>&%_{A}#(x)|\n needs you · 1 working%{F-}`,
		"i3blocks": `<span foreground='#f07c12'>--&lt;b&gt;&amp;%{A}#(x)|\n needs you · 1 working</span>`,
		"tmux":     `#[fg=black,bg=#f07c12] --<b>&%{A}##(x)|\n needs you · 1 working #[default]`,
		"swiftbar": strings.Join([]string{
			`_--<b>&%{A}#(x)¦\_n needs you · 1 working` + plain, "---",
			"Go to the next agent" + runs + "param1=next terminal=false refresh=true", "---",
			"Needs you" + plain, `_--<b>&%{A}#(x)¦\_n — a ¦ b` + runs + "param1=open param2=k3f9x2md terminal=false refresh=true",
			"Working" + plain, "web" + runs + "param1=open param2=7498z9sb terminal=false refresh=true",
		}, "\n"),
	} {
		if got[name] != want+"\n" {
			t.Errorf("%s:\n got %s\nwant %s", name, got[name], want)
		}
	}
}

func TestAStatusLineNamesWhoWaitsAndForHowLong(t *testing.T) {
	var rows []agent.Agent
	for _, name := range []string{"api", "snoozed", "shop-2", "a-name-that-finds-no-room", "web"} {
		rows = append(rows, agent.Agent{Name: name, Title: "A task", State: agent.Waiting, Group: agent.GroupNeedsYou, Since: time.Now().Add(-3 * time.Minute)})
	}
	rows[1].SnoozedUntil = time.Now().Add(time.Hour)
	if got := renderAll(rows...)["text"]; got != "api (3m), shop-2 (3m) and 2 more need you · 1 snoozed\n" {
		t.Errorf("got %q", got)
	}
}

func TestABarNamesTheOneWhoWaitsAsCommandsDo(t *testing.T) {
	got := renderAll(agent.Agent{Name: "api-5b", Title: "A task", State: agent.Waiting, Group: agent.GroupNeedsYou})
	for name, line := range got {
		if !strings.Contains(line, "api-5b needs you") {
			t.Errorf("%s: %s", name, line)
		}
	}
}

func TestWithNoAgentsABarTakesNoRoom(t *testing.T) {
	got := renderAll(agent.Agent{Name: "young", Group: agent.GroupIdle, Hidden: true})
	if got["tmux"] != "\n" || got["waybar"] != `{"text":"","tooltip":"No agents running","class":"empty"}`+"\n" {
		t.Errorf("got %q", got)
	}
}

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

func TestNoBarShowsASecret(t *testing.T) {
	a := agent.Agent{ID: "a", Title: "TOKEN=hunter2", State: agent.Waiting, Group: agent.GroupNeedsYou, Detail: "psql postgres://me:hunter2@db"}
	for name, got := range renderAll(a) {
		if strings.Contains(got, "hunter2") {
			t.Errorf("%s: %s", name, got)
		}
	}
}
