package bar

import (
	"cmp"
	"encoding/json"
	"fmt"
	"strings"
)

// zeroWidthSpace breaks up a sequence that a bar acts on and has no escape for.
const zeroWidthSpace = "\u200b"

func pango(s string) string {
	return strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;").Replace(s)
}

func waybar(g glance) string {
	tooltip := []string{g.Summary}
	for _, line := range g.Lines {
		if line.Agent != "" {
			line.Label = "    " + line.Label
		}
		tooltip = append(tooltip, line.Label)
	}
	// Strings always encode.
	encoded, _ := json.Marshal(struct {
		Text    string `json:"text"`
		Tooltip string `json:"tooltip"`
		Class   string `json:"class"`
	}{pango(g.headline), pango(strings.Join(tooltip, "\n")), string(g.Mood)})
	return string(encoded)
}

// Polybar reads %{ as a tag, which can carry a command, whatever stands before it.
func polybar(g glance) string {
	return g.coloured("%%{F%s}%s%%{F-}", strings.ReplaceAll(g.headline, "%", "%"+zeroWidthSpace))
}

func i3blocks(g glance) string {
	return g.coloured("<span foreground='%s'>%s</span>", pango(g.headline))
}

func tmux(g glance) string {
	return g.coloured("#[fg=black,bg=%s] %s #[default]", strings.ReplaceAll(g.headline, "#", "##"))
}

func swiftbar(g glance) string {
	program := g.self
	if strings.ContainsAny(program, "\"\\|\n") {
		program = "perch"
	}
	runs := func(parameters string) string {
		return fmt.Sprintf(` bash="%s" %s terminal=false refresh=true`, program, parameters)
	}
	lines := []string{swiftbarLine(cmp.Or(g.headline, "perch")), "---", swiftbarLine("Go to the next agent") + runs("param1=next"), "---"}
	for _, line := range g.Lines {
		if lines = append(lines, swiftbarLine(line.Label)); line.Agent != "" {
			lines[len(lines)-1] += runs("param1=open param2=" + string(line.Agent))
		}
	}
	return strings.Join(lines, "\n")
}

// In SwiftBar a | starts parameters, which can carry a command, \n breaks the line, and dashes in front nest it.
func swiftbarLine(label string) string {
	label = strings.NewReplacer("|", "¦", `\`, `\`+zeroWidthSpace).Replace(label)
	if strings.HasPrefix(label, "-") || strings.HasPrefix(label, "~") {
		label = zeroWidthSpace + label
	}
	return label + " | emojize=false symbolize=false"
}
