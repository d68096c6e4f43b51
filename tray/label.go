package tray

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/charmbracelet/x/ansi"

	"perch/core/agent"
	"perch/core/sys/text"
)

// Widths are in terminal cells.
const (
	rowWidth        = 96
	nameWidth       = 40
	whoAndTaskWidth = 48
	parentWidth     = 40
	whereWidth      = 22
	minDetailWidth  = 28

	dot = " · "
)

// labeller words rows so that they can be told apart, and says no more than that takes.
type labeller struct {
	now time.Time
	// branched holds the folders whose rows are on different branches.
	branched     map[string]bool
	manyPrograms bool
	// list has the agents that a row may name.
	list agent.Snapshot
}

func newLabeller(live, earlier []agent.Agent, now time.Time) labeller {
	rows := slices.Concat(live, earlier)
	l := labeller{now: now, branched: map[string]bool{}, list: agent.Snapshot{Agents: rows}}
	branches := map[string]string{}
	for _, a := range rows {
		l.manyPrograms = l.manyPrograms || a.Harness != rows[0].Harness
		if a.Branch != "" {
			branches[a.Folder()] = cmp.Or(branches[a.Folder()], a.Branch)
			l.branched[a.Folder()] = l.branched[a.Folder()] || branches[a.Folder()] != a.Branch
		}
	}
	return l
}

func (l labeller) label(a agent.Agent) string {
	label := l.identity(a)
	if !a.Since.IsZero() {
		label += dot + age(a.Group, l.now.Sub(a.Since))
	}
	if marks := a.Marks(l.now); marks != "" {
		label += dot + marks
	}
	if d := l.detail(a); d != "" {
		label += " — " + text.Cut(text.Inert(d), max(rowWidth-ansi.StringWidth(label), minDetailWidth))
	}
	return label
}

// identity starts with a word that commands accept: the name or, if that is a long one that a program made of a prompt, the id.
func (l labeller) identity(a agent.Agent) string {
	who := text.Fit(a.Name, nameWidth)
	if who != text.Line(a.Name) && !a.Named {
		who = string(a.ID)
	}
	if !a.NameSaysFolder() {
		who += dot + text.Fit(a.Folder(), whereWidth)
	}
	if l.branched[a.Folder()] && a.Branch != "" {
		who += " (" + text.Fit(a.Branch, whereWidth) + ")"
	}
	var task, program string
	if a.Task() != a.Name || !strings.HasPrefix(who, a.Name) {
		task = text.Fit(a.Task(), max(whoAndTaskWidth-ansi.StringWidth(who), whereWidth))
	}
	if l.manyPrograms {
		program = text.Fit(a.Harness, whereWidth)
	}
	return agent.Join(who, task, program, text.Fit(a.Account, whereWidth), text.Fit(a.Machine, whereWidth))
}

// withoutTask is the identity where the agent's own row has the rest.
func (l labeller) withoutTask(a agent.Agent) string {
	a.Title = ""
	a.Request = ""
	return l.identity(a)
}

// detail spells out the states that no heading names, since some panels draw no marks.
func (l labeller) detail(a agent.Agent) string {
	summary := l.list.Summary(a, l.now)
	switch a.State {
	case agent.Failed, agent.Unknown, agent.Stopped, agent.Lost:
		return strings.TrimSuffix(string(a.State)+": "+summary, ": ")
	default:
		return summary
	}
}

// age has no seconds, which would be out of date as soon as drawn. A row at rest counts
// in steps of five minutes, since each new label has the panel fetch the whole menu again.
func age(group agent.Group, d time.Duration) string {
	const restingStep = 5 * time.Minute
	switch resting := group == agent.GroupIdle || group == agent.GroupEarlier; {
	case resting && d < restingStep:
		return "<5m"
	case resting:
		return text.Age(d.Truncate(restingStep))
	case d < time.Minute:
		return "now"
	default:
		return text.Age(d)
	}
}

// folderEntries names each folder, and says where it is by the end of its parent's path.
func folderEntries(folders []string) []entry {
	var entries []entry
	for _, dir := range folders {
		parent := text.Line(filepath.Dir(dir))
		if over := ansi.StringWidth(parent) - parentWidth; over > 0 {
			parent = ansi.TruncateLeft(parent, over+1, "…")
		}
		entries = append(entries, entry{label: text.Fit(filepath.Base(dir), nameWidth) + dot + parent, does: command{verb: verbNew, dir: dir}})
	}
	return entries
}

// escapeForGNOME is escape for the AppIndicator extension, which drops only the first underscore that has another character after it.
func escapeForGNOME(label string) string {
	if !strings.Contains(strings.TrimRight(label, "_"), "_") {
		return label
	}
	return strings.Replace(label, "_", "__", 1)
}

// escape keeps a system from reading part of a label as the mark of a shortcut key.
func escape(goos, label string) string {
	switch goos {
	case "darwin":
		return label
	case "windows":
		return strings.ReplaceAll(label, "&", "&&")
	default:
		return strings.ReplaceAll(label, "_", "__")
	}
}
