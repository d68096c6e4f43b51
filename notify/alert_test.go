package notify

import (
	"slices"
	"strings"
	"testing"

	"perch/core/agent"
)

func asking(wait, command string) agent.Agent {
	a := waiting("api", "Bash: "+command)
	a.WaitID, a.AcceptsInput, a.Local.Call = wait, true, agent.Call{ID: "call", Text: command, Command: true}
	return a
}

func TestWhichAlertsHaveButtons(t *testing.T) {
	unreachable, question, cut := asking("1", "ls"), asking("1", "ls"), asking("1", "ls -l")
	unreachable.AcceptsInput, question.Need, cut.Detail = false, agent.NeedQuestion, "Bash: ls"
	for i, c := range []struct {
		rows []agent.Agent
		want string
	}{
		{[]agent.Agent{asking("1", "ls")}, "Snooze;Deny;Allow once;"},
		{[]agent.Agent{asking("1", "ls\nrm x")}, "Snooze;Deny;"},
		{[]agent.Agent{failed("api", "Overloaded")}, "Snooze;"},
		{[]agent.Agent{done("api", longTurn)}, ""},
		{[]agent.Agent{cut}, "Snooze;Deny;"},
		{[]agent.Agent{unreachable}, "Snooze;"},
		{[]agent.Agent{question}, "Snooze;"},
		{[]agent.Agent{asking("1", "ls"), asking("2", "ls")}, "Snooze;"},
	} {
		got := ""
		for _, b := range compose("k", c.rows).buttons() {
			got += b.label + ";"
		}
		if got != c.want {
			t.Errorf("case %d has the buttons %q, want %q", i, got, c.want)
		}
	}
}

func TestAButtonOfAnEarlierWaitAnswersNothing(t *testing.T) {
	earlier, now := compose("k", []agent.Agent{asking("1", "ls")}), compose("k", []agent.Agent{asking("2", "ls")})
	decided := make(chan agent.Ask, 2)
	decide := func(ask agent.Ask, _ bool) { decided <- ask }
	snoozed := make(chan []agent.ID, 1)
	snooze := func(ids []agent.ID) { snoozed <- ids }
	if !now.press(now.buttons()[0].action, decide, snooze) || !slices.Equal(<-snoozed, []agent.ID{now.opens}) {
		t.Error("the first button should snooze the agent, and decide nothing")
	}
	if now.press(earlier.buttons()[1].action, decide, snooze) || <-decided != (agent.Ask{Agent: now.asks.Agent}) {
		t.Error("the earlier button should ask about no wait, and so be refused aloud")
	}
	if !now.press(now.buttons()[1].action, decide, snooze) || (<-decided).WaitID != "2" {
		t.Error("the present button should answer its own wait")
	}
}

func TestAlertsAreShortAndClean(t *testing.T) {
	a := waiting("api", "Bash: echo \x1b[31m\xff\x00"+strings.Repeat("é", 2000))
	a.Title, a.Account = "Fix\nthe login", "work"
	got := compose("k", []agent.Agent{a})
	if got.title != "api · shop · work · Fix the login" {
		t.Errorf("title %q", got.title)
	}
	if !strings.HasPrefix(got.body, "Needs approval:\nBash: echo [31m\uFFFDéé") || !strings.HasSuffix(got.body, "é…") || len(got.body) > 700 {
		t.Errorf("body %q", got.body)
	}
}
