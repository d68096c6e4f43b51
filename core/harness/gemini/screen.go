package gemini

import (
	"regexp"
	"slices"
	"strings"

	"perch/core/harness"
)

const (
	placeholder = "  Type your message or @path/to/file"
	// linesBelowBox allows for the footer and a list of completions.
	linesBelowBox = 14
)

// read goes by the text alone, so that it serves the observer too.
func read(screen string) harness.View {
	lines := strings.Split(strings.TrimRight(screen, " \n"), "\n")
	for i := range lines {
		lines[i] = strings.TrimRight(lines[i], " ")
	}
	if block, whole := lastBlock(lines); block != nil {
		return readBlock(block, whole)
	}
	if box, found := readBox(lines); found {
		return harness.View{Shows: harness.ShowsBox, Box: box}
	}
	return harness.View{}
}

// readBox tells the box from an old message, which starts the same, by the rule above it. In shell mode it starts with !, and is no box.
func readBox(lines []string) (box harness.Box, found bool) {
	for i, line := range slices.Backward(lines) {
		if !strings.HasPrefix(line+" ", " > ") && !strings.HasPrefix(line+" ", " * ") && !strings.HasPrefix(line+" ", " ! ") {
			continue
		}
		top := max(i-5, 0)
		rule := slices.IndexFunc(lines[top:i], func(l string) bool { return strings.HasPrefix(l, "──────────") })
		draft, rest := []string{line[min(3, len(line)):]}, lines[i+1:]
		for ; len(rest) > 0 && (rest[0] == "" || strings.HasPrefix(rest[0], "   ")); rest = rest[1:] {
			draft = append(draft, strings.TrimPrefix(rest[0], "   "))
		}
		if rule < 0 || line[1] == '!' || len(rest) > linesBelowBox || slices.ContainsFunc(rest, isFrame) {
			return box, false
		}
		if draft[0] != placeholder {
			box.Draft = strings.TrimSpace(strings.Join(draft, "\n"))
			box.Folded = strings.HasPrefix(box.Draft, "[Pasted Text: ") && strings.Index(box.Draft, "]") == len(box.Draft)-1
		}
		status := lines[max(top+rule-3, 0) : top+rule]
		box.Busy = slices.ContainsFunc(status, func(l string) bool { return strings.Contains(l, "(esc to cancel") })
		if box.Busy {
			box.Submit = harness.Tab
		}
		return box, true
	}
	return box, false
}

func isFrame(line string) bool { return strings.HasPrefix(strings.TrimSpace(line), "╰") }

// lastBlock returns the inside of a frame that ends the screen, and whether its top shows.
func lastBlock(lines []string) (inside []string, whole bool) {
	last := lines[len(lines)-1]
	if !isFrame(last) {
		return nil, false
	}
	indent, _, _ := strings.Cut(last, "╰")
	for _, line := range slices.Backward(lines[:len(lines)-1]) {
		content, framed := strings.CutPrefix(line, indent+"│")
		if !framed {
			whole = strings.HasPrefix(line, indent+"╭")
			break
		}
		inside = append(inside, strings.TrimPrefix(strings.TrimRight(strings.TrimSuffix(content, "│"), " "), " "))
	}
	slices.Reverse(inside)
	return inside, whole
}

// startupQuestion returns what a dialog asks that comes before the first prompt.
func startupQuestion(screen string) string {
	block, _ := lastBlock(strings.Split(strings.TrimRight(screen, " \n"), "\n"))
	if block == nil {
		return ""
	}
	return regexp.MustCompile(`Do you (trust|want to connect) .*|How would you like to authenticate.*|Enter Gemini API Key`).FindString(strings.Join(block, "\n"))
}
