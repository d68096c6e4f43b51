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
	rowWidth       = 96
	taskWidth      = 40
	whereWidth     = 22
	minDetailWidth = 28

	dot = " · "
)

// labeller words rows so that they can be told apart, and says no more than that takes.
type labeller struct {
	now time.Time
	// branched holds the folders whose rows are on different branches.
	branched     map[string]bool
	manyPrograms bool
	// namesakes counts the rows that have each identity.
	namesakes map[string]int
}

func newLabeller(live, earlier []agent.Agent, now time.Time) labeller {
	l := labeller{now: now, branched: map[string]bool{}, namesakes: map[string]int{}}
	rows := slices.Concat(live, earlier)
	branches := map[string]string{}
	for _, a := range rows {
		l.manyPrograms = l.manyPrograms || a.Harness != rows[0].Harness
		if a.Branch != "" {
			branches[a.Folder()] = cmp.Or(branches[a.Folder()], a.Branch)
			l.branched[a.Folder()] = l.branched[a.Folder()] || branches[a.Folder()] != a.Branch
		}
	}
	for _, a := range live {
		l.namesakes[l.identity(a)]++
	}
	return l
}

func (l labeller) label(a agent.Agent) string {
	label := l.unique(a)
	if !a.Since.IsZero() {
		label += dot + age(a.Group, l.now.Sub(a.Since))
	}
	if marks := a.Marks(l.now); marks != "" {
		label += dot + marks
	}
	if d := detail(a, l.now); d != "" {
		label += " — " + text.Fit(d, max(rowWidth-ansi.StringWidth(label), minDetailWidth))
	}
	return label
}

// unique adds the pane to an identity that several rows have.
func (l labeller) unique(a agent.Agent) string {
	identity := l.identity(a)
	if l.namesakes[identity] > 1 {
		return identity + dot + text.Fit(cmp.Or(a.Place.Target, string(a.ID)), whereWidth)
	}
	return identity
}

func (l labeller) identity(a agent.Agent) string {
	where := text.Fit(a.Folder(), whereWidth)
	if l.branched[a.Folder()] && a.Branch != "" {
		where += " (" + text.Fit(a.Branch, whereWidth) + ")"
	}
	parts := []string{text.Fit(a.Label(), taskWidth), where}
	if l.manyPrograms {
		parts = append(parts, text.Fit(a.Harness, whereWidth))
	}
	parts = append(parts, text.Fit(a.Account, whereWidth), text.Fit(a.Machine, whereWidth))
	return strings.Join(slices.DeleteFunc(slices.Compact(parts), func(p string) bool { return p == "" }), dot)
}

// detail spells out the states that no heading names, since some panels draw no marks.
func detail(a agent.Agent, now time.Time) string {
	switch a.State {
	case agent.Failed, agent.Unknown, agent.Stopped, agent.Lost:
		return strings.TrimSuffix(string(a.State)+": "+a.Detail, ": ")
	case agent.Waiting:
		return cmp.Or(a.Detail, string(a.Need))
	default:
		return a.Status(now)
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
		if over := ansi.StringWidth(parent) - taskWidth; over > 0 {
			parent = ansi.TruncateLeft(parent, over+1, "…")
		}
		entries = append(entries, entry{label: text.Fit(filepath.Base(dir), taskWidth) + dot + parent, does: command{verb: verbNew, dir: dir}})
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
