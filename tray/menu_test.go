package tray

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/charmbracelet/x/ansi"

	"perch/assets"
	"perch/core/agent"
)

var noon = time.Date(2026, 3, 2, 12, 0, 0, 0, time.Local)

func row(name string, state agent.State, group agent.Group) agent.Agent {
	return agent.Agent{ID: agent.ID(name), Name: name, Harness: "claude", Cwd: "/src/shop", State: state, Group: group}
}

func idle(name string) agent.Agent    { return row(name, agent.Idle, agent.GroupIdle) }
func waiting(name string) agent.Agent { return row(name, agent.Waiting, agent.GroupNeedsYou) }

func idlers(n int) []agent.Agent {
	var rows []agent.Agent
	for i := range n {
		rows = append(rows, idle(fmt.Sprint("a", i)))
	}
	return rows
}

func list(rows ...agent.Agent) agent.Snapshot { return agent.Snapshot{Agents: rows} }

// drawn is the menu for a snapshot, as a fake tray shows it.
func drawn(t *testing.T, s agent.Snapshot) []string {
	tray := &fakeTray{t: t}
	newView(t.Context(), tray).draw(render(s, nil, noon), noon)
	return tray.lines()
}

func sameLines(t *testing.T, got []string, want ...string) {
	t.Helper()
	if !slices.Equal(got, want) {
		t.Errorf("got:\n%s\n\nwant:\n%s", strings.Join(got, "\n"), strings.Join(want, "\n"))
	}
}

func TestTheMenuListsAgentsUnderTheirHeadings(t *testing.T) {
	api := waiting("api")
	api.Title, api.Detail, api.Since = "Fix the login test", "Bash: go test ./...", noon.Add(-3*time.Minute)
	broken := row("broken", agent.Failed, agent.GroupNeedsYou)
	broken.Detail, broken.Since = "API Error: 529", noon.Add(-time.Second)
	hidden := waiting("hidden")
	hidden.Hidden = true
	s := list(api, broken, hidden, row("docs", agent.Done, agent.GroupFinished), row("web", agent.Working, agent.GroupWorking),
		row("odd", agent.Unknown, agent.GroupIdle), row("old", agent.Lost, agent.GroupEarlier))
	s.Problems = []agent.Problem{{Source: "tmux", Message: "no answer in time"}}

	sameLines(t, drawn(t, s),
		"(2 need you · 1 finished · 1 working · 1 idle · 1 problem)",
		"---",
		"(Needs you)",
		"[waiting] api · shop · Fix the login test · 3m — Bash: go test ./...",
		"[failed] broken · shop · now — failed: API Error: 529",
		"(Finished)",
		"[done] docs · shop",
		"(Working)",
		"[working] web · shop",
		"(Idle)",
		"[unknown] odd · shop — unknown",
		"Earlier",
		"  [lost] old · shop — lost",
		"---",
		"⚠ tmux: no answer in time",
		"Mark all seen",
		"Snooze or dismiss",
		"  (api:)", "  \u2003Snooze for 10 minutes", "  \u2003Keep until dismissed", "  \u2003Mute",
		"  (broken:)", "  \u2003Snooze for 10 minutes", "  \u2003Dismiss", "  \u2003Mute",
		"  (docs:)", "  \u2003Snooze for 10 minutes", "  \u2003Dismiss", "  \u2003Mute",
		"Pause notifications",
		"  For an hour",
		"  Until resumed",
		"---",
		"Launch at login", "Settings…", "Run a self-test", "About perch",
		"Quit (agents keep running)",
	)
}

func TestAnEmptyPausedMenuSaysWhatItLooksFor(t *testing.T) {
	sameLines(t, drawn(t, agent.Snapshot{Paused: true, PausedUntil: noon.Add(time.Hour)}),
		"(No agents running · notifications paused)",
		"---",
		"("+emptyListHint+")",
		"---",
		"(Mark all seen)",
		"Resume notifications (paused until 13:00)",
		"---",
		"Launch at login", "Settings…", "Run a self-test", "About perch",
		"Quit (agents keep running)",
	)
}

func TestALongListOverflowsIntoASubmenu(t *testing.T) {
	s := list(idlers(allRows + 7)...)
	s.Problems = make([]agent.Problem, 9)
	lines := drawn(t, s)
	sameLines(t, lines[2+flatRows:][:4], "[idle] a24 · shop", "All 257 by name", "  a0 · shop — idle", "  a1 · shop — idle")
	for _, want := range []string{"  (and 7 more: see perch ls)", "(and 7 more problems: see perch ls)"} {
		if !slices.Contains(lines, want) {
			t.Errorf("no line %q", want)
		}
	}
}

func TestAChangeOfStateInACrowdMovesNoLineOfTheSubmenu(t *testing.T) {
	rows := idlers(200)
	l := newLabeller(rows, nil, noon)
	before := l.allByName(rows)
	after := l.allByName(append([]agent.Agent{waiting("a199")}, rows[:199]...))
	var changed []string
	for i := range before {
		if before[i] != after[i] {
			changed = append(changed, after[i].label)
		}
	}
	sameLines(t, changed, "a199 · shop — waiting")
}

func labels(rows ...agent.Agent) []string {
	l := newLabeller(rows, nil, noon)
	var labels []string
	for _, a := range rows {
		labels = append(labels, l.label(a))
	}
	return labels
}

func TestRowsSayWhatTellsThemApart(t *testing.T) {
	a, b, c := idle("a"), idle("b"), idle("c")
	a.Branch, b.Branch, c.Branch, c.Cwd = "main", "main", "dev", "/src/blog"
	sameLines(t, labels(a, b, c), "a · shop", "b · shop", "c · blog")

	b.Branch, b.Cwd, b.Repo = "fix/login", "/src/shop/.worktrees/x", "shop"
	c.Harness, c.Account = "codex", "work"
	sameLines(t, labels(a, b, c), "a · shop (main) · claude", "b · shop (fix/login) · claude", "c · blog · codex · work")

	a, b = idle("a"), idle("b")
	a.Name, a.Title, a.Request = "shop-5b", "Review", "Now ship it"
	b.Name = strings.Repeat("a prompt ", 9)
	b.Title = b.Name
	sameLines(t, labels(a, b), "shop-5b · Now ship it", "b · shop · a prompt a prompt a prompt a prompt a p…")
}

func TestARowSaysWhatWasDoneAndWhatIsAsked(t *testing.T) {
	a, b := row("a", agent.Done, agent.GroupFinished), row("b", agent.Done, agent.GroupFinished)
	a.Detail, a.Receipt = "Done.", agent.Receipt{Files: 4, Added: 120, Removed: 30}
	a.Overlaps = []agent.Overlap{{Agent: b.ID, Files: []string{"/src/shop/auth.go"}}}
	b.Detail, b.Asks, b.HeldMessage, b.Kept = "I fixed one.", "Fix the other two?", "commit", true
	sameLines(t, labels(a, b), "a · shop — shares auth.go with b · 4 files  +120 −30 · Done.", "b · shop · kept — Fix the other two? · next: commit")
}

func TestARowIsOneShortCleanLine(t *testing.T) {
	a := waiting("a")
	a.Title, a.Detail = "x\xff\x00\n"+strings.Repeat("長", 200), strings.Repeat("y", 2000)
	got := labels(a)[0]
	if !strings.HasPrefix(got, "a · shop · x\uFFFD 長") || !strings.HasSuffix(got, "y…") || ansi.StringWidth(got) > rowWidth+3 {
		t.Errorf("label %q", got)
	}
}

func TestEscape(t *testing.T) {
	for goos, want := range map[string]string{"linux": "a__b && c", "windows": "a_b &&&& c", "darwin": "a_b && c"} {
		if got := escape(goos, "a_b && c"); got != want {
			t.Errorf("%s: %q, want %q", goos, got, want)
		}
	}
}

func TestTheIconTellsTheMostPressingThing(t *testing.T) {
	var s agent.Snapshot
	for _, step := range []struct {
		add  agent.Group
		want assets.Icon
	}{
		{agent.GroupEarlier, assets.Icon{Mood: assets.Empty}},
		{agent.GroupIdle, assets.Icon{Mood: assets.Idle}},
		{agent.GroupWorking, assets.Icon{Mood: assets.Working}},
		{agent.GroupFinished, assets.Icon{Mood: assets.Finished}},
		{agent.GroupNeedsYou, assets.Icon{Mood: assets.Waiting, Count: 1}},
		{agent.GroupNeedsYou, assets.Icon{Mood: assets.Waiting, Count: 2}},
	} {
		s.Agents = append(s.Agents, agent.Agent{Group: step.add})
		if got := iconFor(s); got != step.want {
			t.Errorf("with a row in %s: %+v, want %+v", step.add, got, step.want)
		}
	}
}

func TestARowAtRestAgesInSteps(t *testing.T) {
	for minutes, want := range map[time.Duration]string{0: "now <5m", 4: "4m <5m", 14: "14m 10m", 61: "1h 1h"} {
		d := minutes * time.Minute
		if got := age(agent.GroupNeedsYou, d) + " " + age(agent.GroupIdle, d); got != want {
			t.Errorf("after %v: %q, want %q", d, got, want)
		}
	}
}

func TestPendingWorkAndTeammatesInTheMenu(t *testing.T) {
	lead, other := row("lead", agent.Working, agent.GroupWorking), row("web", agent.Working, agent.GroupWorking)
	lead.Pending.On = agent.OnTask
	other.Pending = agent.Pending{On: agent.OnLimit, Until: noon.Add(340 * time.Minute)}
	asks, rests := waiting("tester"), idle("writer")
	asks.Parent, rests.Parent = lead.ID, lead.ID
	var got []string
	for _, line := range OutlineOf(list(asks, lead, other, rests, idle("docs")), noon).Lines {
		got = append(got, line.Label)
	}
	sameLines(t, got, "Needs you", "lead › tester · shop",
		"Working", "lead · shop — task, goes on by itself", "└ writer · shop", "web · shop — limit, goes on at 17:40", "Idle", "docs · shop")
}
