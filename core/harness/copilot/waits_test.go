package copilot

import (
	"fmt"
	"testing"

	"perch/core/agent"
	"perch/core/harness"
)

func record(kind, data string) string {
	return fmt.Sprintf(`{"type":%q,"timestamp":"2026-12-25T08:52:00Z","data":{%s}}`, kind, data)
}

// request is that of a command, with what the person is asked.
func request(id, command, prompt string) string {
	return record("permission.requested", fmt.Sprintf(
		`"requestId":%q,"permissionRequest":{"kind":"shell","toolCallId":%[1]q,"fullCommandText":%q},"promptRequest":{%s}`, id, command, prompt))
}

func asks(id, command string) string { return request(id, command, `"kind":"commands"`) }

func answered(id string) string {
	return record("permission.completed", fmt.Sprintf(`"requestId":%q`, id))
}

func begins(id, tool, arguments string) string {
	return record("tool.execution_start", fmt.Sprintf(`"toolCallId":%q,"toolName":%q,"arguments":{%s}`, id, tool, arguments))
}

func bySubagent(line string) string { return `{"agentId":"sub",` + line[1:] }

func asking(lines ...string) harness.Verdict {
	h := newHistory("")
	for _, line := range lines {
		h.Take([]byte(line))
	}
	return h.Judge(&harness.Pass{})
}

func TestTheWaitIsThePromptOnTheScreen(t *testing.T) {
	type facts struct {
		detail, text              string
		command, queued, byScreen bool
	}
	path := request("p", "touch /etc/a", `"kind":"path","paths":["/etc/a"]`)
	question := begins("q", "ask_user", `"message":"Which?"`)
	subagent := bySubagent(record("subagent.started", `"toolCallId":"s"`))
	for name, c := range map[string]struct {
		events []string
		want   facts
	}{
		"alone":               {[]string{begins("a", "bash", ""), asks("a", "rm a\nls")}, facts{"shell: rm a ↵ ls", "rm a\nls", true, false, false}},
		"beside one at work":  {[]string{begins("a", "bash", `"command":"make"`), asks("b", "rm b")}, facts{"shell: rm b", "rm b", true, true, false}},
		"in the order asked":  {[]string{begins("a", "bash", ""), asks("b", "rm b"), asks("a", "rm a")}, facts{"shell: rm b", "rm b", true, true, false}},
		"before a path":       {[]string{path, asks("b", "rm b")}, facts{"shell: rm b", "rm b", true, true, false}},
		"before a question":   {[]string{question, asks("b", "rm b")}, facts{"shell: rm b", "rm b", true, true, false}},
		"a command's path":    {[]string{path}, facts{detail: "path: /etc/a", queued: true}},
		"a command's URL":     {[]string{request("u", "curl x", `"kind":"url","url":"http://x"`)}, facts{detail: "url: http://x", queued: true}},
		"out of the sandbox":  {[]string{request("a", "ls", `"kind":"commands","requestSandboxBypass":true`)}, facts{detail: "shell: ls", text: "ls"}},
		"a plan":              {[]string{begins("p", "exit_plan_mode", `"summary":"Split it"`)}, facts{detail: "Split it", text: "Split it"}},
		"beside a subagent":   {[]string{subagent, question}, facts{detail: "Which?", queued: true}},
		"after a subagent":    {[]string{subagent, record("subagent.completed", `"toolCallId":"s"`), question}, facts{detail: "Which?"}},
		"two questions":       {[]string{question, begins("r", "ask_user", `"message":"Why?"`)}, facts{detail: "Several questions", queued: true, byScreen: true}},
		"a form of two pages": {[]string{begins("q", "ask_user", `"message":"Pick","requestedSchema":{"properties":{"a":{"type":"string"},"b":{}}}`)}, facts{detail: "Pick", byScreen: true}},
	} {
		v := asking(c.events...)
		got := facts{v.Detail, v.Call.Text, v.Call.Command, v.Queued, v.ByScreen != nil}
		if got != c.want || v.State != agent.Waiting {
			t.Errorf("%s: got %+v, want %+v", name, got, c.want)
		}
	}
}

func TestTheSameCommandTwiceIsTwoWaits(t *testing.T) {
	alone := asking(asks("a", "ls"))
	first := asking(asks("a", "ls"), asks("b", "ls"))
	second := asking(asks("a", "ls"), asks("b", "ls"), answered("a"))
	if alone.Wait != first.Wait || first.Wait == second.Wait {
		t.Errorf("the waits are %q, %q and %q", alone.Wait, first.Wait, second.Wait)
	}
}

func TestAPromptIsExposedWhileAnApprovalCanTakeItsPlace(t *testing.T) {
	path := func(id string) string { return request(id, "touch /etc/a", `"kind":"path"`) }
	question := begins("q", "ask_user", "")
	turn, task := record("user.message", ""), begins("s", "task", "")
	subagent := bySubagent(record("subagent.started", `"toolCallId":"s"`))
	for name, c := range map[string]struct {
		events []string
		want   bool
	}{
		"a question alone":                    {[]string{question}, false},
		"a question beside a subagent":        {[]string{subagent, question}, true},
		"a command beside a subagent":         {[]string{subagent, asks("a", "ls")}, false},
		"the path of an awaited subagent":     {[]string{turn, task, subagent, bySubagent(path("a"))}, false},
		"the path of one in the background":   {[]string{turn, subagent, bySubagent(path("a"))}, true},
		"a path after a command":              {[]string{path("a"), asks("b", "ls"), answered("b")}, false},
		"two paths":                           {[]string{path("a"), path("b")}, false},
		"before the first one's command asks": {[]string{path("a"), path("b"), answered("a")}, true},
		"after it has":                        {[]string{path("a"), path("b"), answered("a"), asks("a", "ls"), answered("a")}, false},
	} {
		if got := asking(c.events...).MayBeReplaced; got != c.want {
			t.Errorf("%s: got %v", name, got)
		}
	}
}
