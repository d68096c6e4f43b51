package copymode

import (
	"errors"
	"fmt"
	"strconv"
	"strings"
)

// maxCount bounds the work that one command can ask for.
const maxCount = 10_000

// Result is what a command leaves for the host to do.
type Result struct {
	// Exit says that copy mode is over.
	Exit bool
	// Text was copied, unless it is empty. It goes to a new buffer and to the terminal's clipboard.
	Text string
	// Append puts it at the end of the newest buffer instead. NoBuffer and NoClipboard are -P and -C.
	Append, NoBuffer, NoClipboard bool
	// Prefix is for the new buffer's name, if the command gave one.
	Prefix string
	// Pipe gives Text to the shell command Command, or to that of the option copy-command if that is empty.
	Pipe    bool
	Command string
}

// Do runs the words after `send-keys -X`, count times where that has a meaning.
func (m *Mode) Do(count int, words ...string) (Result, error) {
	if len(words) == 0 {
		return Result{}, errors.New("no copy mode command")
	}
	name := words[0]
	args := words[1:]
	var result Result
	for len(args) > 0 && strings.HasPrefix(args[0], "-") && (args[0] == "--" || len(args[0]) > 1 && strings.Trim(args[0][1:], "CP") == "") {
		flags := args[0]
		result.NoClipboard = result.NoClipboard || strings.Contains(flags, "C")
		result.NoBuffer = result.NoBuffer || strings.Contains(flags, "P")
		args = args[1:]
		if flags == "--" {
			break
		}
	}
	args = append(args[:len(args):len(args)], "", "")
	count = clamp(count, 1, maxCount)
	base, andCancel := strings.CutSuffix(name, "-and-cancel")
	if !strings.HasSuffix(name, "-incremental") {
		m.search.origin = nil
	}
	top := m.top
	cursor := m.cursor
	switch {
	case name == "cancel":
		result.Exit = true
	case m.copy(base, count, args, &result):
		result.Exit = andCancel
	case name == "cursor-down-and-cancel":
		m.repeat(base, count, "")
		result.Exit = m.cursor.y == cursor.y
	case base == "scroll-down" || base == "page-down" || base == "halfpage-down":
		m.repeat(base, count, "")
		result.Exit = (andCancel || m.ExitAtBottom && m.selection == nil) && m.top == 0
	case !m.change(name, count, args[0]) && !m.repeat(name, count, args[0]):
		return Result{}, fmt.Errorf("%s is not a copy mode command that perch has", name)
	}
	// In emacs the marks of a search last until the cursor moves on.
	if !m.Vi && !strings.HasPrefix(name, "search-") && (m.top != top || m.cursor != cursor) {
		m.search.shown = false
	}
	return result, nil
}

func (m *Mode) copy(name string, count int, args []string, result *Result) bool {
	name, keep := strings.CutSuffix(name, "-no-clear")
	switch name {
	case "copy-selection", "copy-pipe", "pipe", "append-selection":
		result.Text = m.selected()
		if m.selection == nil {
			if found, ok := m.matchHere(); ok {
				result.Text = m.between(found.from, found.to)
			}
		}
	case "copy-line", "copy-pipe-line", "copy-end-of-line", "copy-pipe-end-of-line":
		cursor := m.cursor
		top := m.top
		m.selectLines(count)
		if strings.HasSuffix(name, "end-of-line") {
			m.selection = &selection{anchor: cursor}
		}
		result.Text = m.selected()
		m.cursor = cursor
		m.top = top
	default:
		return false
	}
	result.Pipe = strings.Contains(name, "pipe")
	if result.Pipe {
		result.Command = args[0]
		args = args[1:]
	}
	result.Prefix = args[0]
	result.Append = name == "append-selection"
	if name == "pipe" {
		result.NoBuffer = true
		result.NoClipboard = true
	}
	if !keep {
		m.clearSelection()
	}
	return true
}

// change runs the commands that are not repeated.
func (m *Mode) change(name string, count int, arg string) bool {
	switch name {
	case "begin-selection":
		m.selection = &selection{anchor: m.cursor}
	case "clear-selection":
		m.clearSelection()
	case "stop-selection":
		if m.selection != nil {
			m.selection.stopped = new(m.head())
		}
	case "select-word":
		m.selectWord()
	case "select-line":
		m.selectLines(count)
	case "rectangle-on", "rectangle-off", "rectangle-toggle":
		m.rectangle = name == "rectangle-on" || name == "rectangle-toggle" && !m.rectangle
		if m.selection != nil {
			m.selection.unit = characters
		}
		m.cursor.x = min(m.cursor.x, m.length(m.cursor.y))
	case "set-mark":
		m.mark = new(m.cursor)
	case "jump-to-mark":
		if mark := m.mark; mark != nil {
			m.top = mark.y
			m.mark = new(m.cursor)
			m.goTo(*mark)
		}
	case "goto-line":
		if n, err := strconv.Atoi(arg); err == nil {
			top := -clamp(n, 0, -m.first)
			m.cursor.y += top - m.top
			m.top = top
		}
	case "toggle-position":
		m.HidePosition = !m.HidePosition
	case "refresh-from-pane":
		m.page = newPage(m.Pane.Snapshot())
		m.selection = nil
		m.mark = nil
		m.goTo(m.cursor)
	case "scroll-top":
		m.placeView(0)
	case "scroll-middle":
		m.placeView((m.rows - 1) / 2)
	case "scroll-bottom":
		m.placeView(m.rows - 1)
	case "search-forward-incremental", "search-backward-incremental":
		m.findAsTyped(arg, direction(name))
	default:
		return false
	}
	return true
}

func direction(name string) int {
	if strings.Contains(name, "backward") || strings.Contains(name, "previous") || strings.HasSuffix(name, "-up") {
		return -1
	}
	return 1
}

func (m *Mode) repeat(name string, count int, arg string) bool {
	for range count {
		cursor := m.cursor
		top := m.top
		if to, ok := m.target(name); ok {
			m.goTo(to)
		} else if !m.perform(name, arg) {
			return false
		}
		if m.cursor == cursor && m.top == top {
			break
		}
	}
	return true
}

func (m *Mode) perform(name, arg string) bool {
	switch by := direction(name); name {
	case "cursor-up", "cursor-down":
		m.moveLines(by, 0)
	case "scroll-up", "scroll-down":
		m.scroll(by)
	case "page-up", "page-down", "halfpage-up", "halfpage-down":
		m.turnPage(by * m.pageLines(strings.HasPrefix(name, "half")))
	case "previous-paragraph", "next-paragraph":
		m.goFarTo(m.paragraph(by))
	case "previous-matching-bracket", "next-matching-bracket":
		m.goFarTo(m.matchingBracket(by))
	case "other-end":
		m.otherEnd()
	case "jump-forward", "jump-backward", "jump-to-forward", "jump-to-backward":
		m.startJump(arg, by, strings.HasPrefix(name, "jump-to"))
	case "search-forward", "search-backward", "search-forward-text", "search-backward-text":
		if arg != "" {
			m.search.set(arg, !strings.HasSuffix(name, "-text"), by)
			m.findNext(by)
		}
	case "search-again":
		m.findNext(m.search.by)
	case "search-reverse":
		m.findNext(-m.search.by)
	default:
		return false
	}
	return true
}

// target returns where a command that only moves the cursor takes it.
func (m *Mode) target(name string) (point, bool) {
	separators := m.WordSeparators
	if strings.Contains(name, "-space") {
		separators = ""
	}
	switch name {
	case "cursor-left":
		return m.left(m.cursor), true
	case "cursor-right":
		return m.right(m.cursor), true
	case "start-of-line":
		return m.lineStart(m.cursor.y), true
	case "end-of-line":
		return m.endOfLine(), true
	case "back-to-indentation":
		return m.indentation(), true
	case "next-word", "next-space":
		return m.nextWord(separators), true
	case "next-word-end", "next-space-end":
		return m.nextWordEnd(separators), true
	case "previous-word", "previous-space":
		return m.previousWord(separators), true
	case "top-line":
		return point{0, m.top}, true
	case "middle-line":
		return point{0, m.top + (m.rows-1)/2}, true
	case "bottom-line":
		return point{0, m.top + m.rows - 1}, true
	case "cursor-centre-vertical":
		return point{m.cursor.x, m.top + m.rows/2}, true
	case "cursor-centre-horizontal":
		return point{m.columns / 2, m.cursor.y}, true
	case "history-top":
		return point{0, m.first}, true
	case "history-bottom":
		return point{m.length(m.last), m.last}, true
	case "jump-again":
		return m.jumpTarget(m.jump.by), true
	case "jump-reverse":
		return m.jumpTarget(-m.jump.by), true
	}
	return point{}, false
}
