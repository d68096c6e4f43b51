package claude

import (
	"cmp"
	"fmt"
	"strings"

	"perch/core/agent"
	"perch/core/harness"
	"perch/core/sys/text"
)

// call is a tool call with no result yet.
type call struct {
	id      string
	summary string
	// whole is the command or the plan, and command is set when that says all that the call does.
	whole   string
	command bool
	// need is set when a prompt about the call is more than an approval.
	need agent.Need
	// delegates is set for a subagent, whose own calls are in another file.
	delegates bool
	// paged is set for several questions, of which the records do not say which is up.
	paged bool
}

// toolInput holds the arguments that say what a call does, across the built-in tools.
type toolInput struct {
	Command      string `json:"command"`
	FilePath     string `json:"file_path"`
	NotebookPath string `json:"notebook_path"`
	URL          string `json:"url"`
	Query        string `json:"query"`
	Pattern      string `json:"pattern"`
	Path         string `json:"path"`
	Skill        string `json:"skill"`
	Description  string `json:"description"`
	Plan         string `json:"plan"`
	Unsandboxed  bool   `json:"dangerouslyDisableSandbox"`
	Questions    []struct {
		Question string `json:"question"`
	} `json:"questions"`
}

func describeCall(b block) call {
	in := b.Input
	c := call{id: b.ID, summary: b.Name, delegates: b.Name == "Agent" || b.Name == "Task"}
	switch {
	case b.Name == "AskUserQuestion" && len(in.Questions) > 0:
		c.need, c.summary = agent.NeedQuestion, in.Questions[0].Question
		if more := len(in.Questions) - 1; more > 0 {
			c.summary += fmt.Sprintf(" (and %d more)", more)
			c.paged = true
		}
	case b.Name == "ExitPlanMode":
		c.need, c.summary = agent.NeedPlan, cmp.Or(planHeading(in.Plan), "A plan is ready for review")
	default:
		if rest, isMCP := strings.CutPrefix(b.Name, "mcp__"); isMCP {
			c.summary = strings.Replace(rest, "__", " ", 1)
		}
		subject := cmp.Or(in.Command, in.FilePath, in.NotebookPath, in.URL, in.Query, in.Pattern, in.Path, in.Skill, in.Description)
		if subject != "" {
			// On one line, a command of several must not read as a single one.
			c.summary += ": " + strings.ReplaceAll(strings.TrimSpace(subject), "\n", " ↵ ")
		}
	}
	if whole := cmp.Or(in.Command, in.Plan); len(whole) <= firstWindow {
		c.whole, c.command = whole, b.Name == "Bash" && !in.Unsandboxed
	}
	c.summary = harness.Truncate(text.Line(c.summary))
	return c
}

func (c call) open() harness.OpenCall {
	return harness.OpenCall{Call: agent.Call{ID: c.id, Text: c.whole, Command: c.command}, Detail: c.summary}
}

// planHeading is the plan's first line that says more than "Plan".
func planHeading(plan string) string {
	for line := range strings.Lines(plan) {
		if line = strings.TrimSpace(strings.TrimLeft(line, "#")); line != "" && !strings.EqualFold(line, "plan") {
			return line
		}
	}
	return ""
}
