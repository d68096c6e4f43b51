package opencode

import (
	"slices"
	"strings"

	"perch/core/harness"
)

// tallestMiniDraft is the rows at which a draft begins to scroll.
const tallestMiniDraft = 6

// miniView reads `opencode --mini`, which has no frames. The conversation scrolls by on the terminal's own background,
// and under it is the box with a status line, or a prompt. Those two are painted from the left edge.
func miniView(d harness.Display, rows []row) harness.View {
	last := rows[len(rows)-1]
	if badge := last.first(); badge.bold && last.margin() != 0 && badge.background == last.margin() {
		return miniBox(d, rows)
	}
	// In OpenCode 1.19 a placeholder that wraps pushes the status line away. It shows only under the logo.
	above, lowest := harness.LastParagraph(rows)
	if logo := lastText(above); logo >= 0 && above[logo].isRule() && isMiniPlaceholder(lowest) {
		return harness.View{Shows: harness.ShowsBox, Box: harness.Box{Submit: submitBox}}
	}
	return miniPrompt(rows)
}

// isMiniPlaceholder relies on what is typed having the terminal's own colour.
func isMiniPlaceholder(rows []row) bool {
	return rows[0].first().foreground != 0 && example.MatchString(harness.Words(rows))
}

func miniPrompt(rows []row) harness.View {
	// A question has its hints under the paint. An approval has its buttons on paint of a second colour.
	end := len(rows)
	for end > 0 && (rows[end-1].blank() || rows[end-1].margin() == 0 && isHint(rows[end-1])) {
		end--
	}
	colours := 1
	if end == len(rows) {
		colours = 2
	}
	top, paint := end, uint32(0)
	for ; top > 0; top-- {
		r := rows[top-1]
		if r.blank() {
			continue
		}
		if r.margin() != paint {
			colours--
		}
		if r.margin() == 0 || colours < 0 {
			break
		}
		paint = r.margin()
	}
	if top == end {
		return harness.View{}
	}
	inside := slices.Clone(rows[top:end])
	if end < len(rows) {
		// The hints become one paragraph, as in the usual interface.
		inside = append(inside, nil)
		inside = append(inside, harness.Without(rows[end:], row.blank)...)
	}
	return panel{rows: inside, mini: true, atTop: top == 0 && !rows[0].blank()}.view()
}

// miniBox reads a blank row, the draft, a blank row and the status line. Nothing marks where the conversation ends,
// so the draft is known only from its last blank line on.
func miniBox(d harness.Display, rows []row) harness.View {
	status := rows[len(rows)-1]
	// An editor that OpenCode has opened can have such a status line too.
	mode := strings.ToLower(status.split(1)[0].text())
	if !slices.Contains([]string{"build", "plan", "shell", "exit"}, mode) {
		return harness.View{}
	}
	end := len(rows) - 2
	_, cursor := d.Cursor()
	if end < 1 || !rows[end].blank() || d.CursorKnown && (cursor >= end || cursor < end-tallestMiniDraft) {
		return harness.View{}
	}
	top := end - 1
	for top > 0 && !rows[top-1].blank() {
		top--
	}
	draft := rows[top:end]
	box := harness.Box{Submit: submitBox, Busy: isBusy(status.text()) && !turnIsSummed(rows[:top])}
	box.Draft = block(draft)
	if isMiniPlaceholder(draft) {
		box.Draft = ""
	}
	if box.Draft == "" {
		box = besideBlankLines(box, rows[:top])
	}
	if mode == "shell" {
		box.Draft = "!" + box.Draft
	}
	return harness.View{Shows: harness.ShowsBox, Box: box}
}

// besideBlankLines judges a box that looks empty by the rows above it, which may end in a draft that ends in blank lines.
// A draft has the terminal's own colour. So have a reply and a shell command's output, but those never follow a turn's summary or the logo.
func besideBlankLines(box harness.Box, above []row) harness.Box {
	drawn, plain, found := harness.CutLast(above, func(r row) bool { return r.first().foreground != 0 || r.at(0).char == "$" })
	plain = harness.Trim(plain)
	switch {
	case len(plain) == 0:
	case box.Busy:
		// With no key of its own, a message waits until a reply can be told from a draft.
		box.Submit = ""
	case found && (above[len(drawn)].isRule() || turnIsSummed(above) && above[len(drawn)].at(0).char != "$"):
		box.Draft = block(plain) + "\n\n"
	}
	return box
}

// turnIsSummed reports whether the last message has the summary that ends its turn. In OpenCode 1.19 a
// tool's result that comes after that starts the spinner again, and nothing stops it.
func turnIsSummed(conversation []row) bool {
	for _, r := range slices.Backward(conversation) {
		if mark := r.at(0).char; mark == "▣" || mark == "›" {
			return mark == "▣"
		}
	}
	return false
}
