package grid

import (
	"bytes"
	"encoding/base64"
	"fmt"
	"strings"
	"unicode"

	"github.com/charmbracelet/x/ansi"
)

const (
	// maxAnswers bounds what a program that asks and never reads can pile up.
	maxAnswers = 4096
	// maxCommand has room for a clipboard of 750 KB.
	maxCommand = 1 << 20
	maxTitle   = 1024
	maxTitles  = 10
)

// Effects is what output did beyond the screen.
type Effects struct {
	// Answers are to the program's queries, and belong on its input.
	Answers []byte
	Bell    bool
	// Copied is the last text that the program put on the clipboard. No program can read the clipboard.
	Copied string
}

// TakeEffects returns those since the last call.
func (g *Grid) TakeEffects() Effects {
	taken := g.effects
	g.effects = Effects{}
	return taken
}

// Colors is a terminal's own, in the form "rgb:ffff/ffff/ffff". One that is not known is empty.
type Colors struct{ Foreground, Background string }

// SetColors gives the answers for a program that asks, as it does to choose a light or a dark theme.
func (g *Grid) SetColors(c Colors) { g.colors = c }

// Title returns the title, which holds no control.
func (g *Grid) Title() string { return g.title }

// SetTitle sets it as a program would.
func (g *Grid) SetTitle(title string) {
	g.title = strings.Map(func(r rune) rune {
		if invisible(r) {
			return -1
		}
		return r
	}, strings.Clone(strings.ToValidUTF8(title[:min(len(title), maxTitle)], "")))
}

func invisible(r rune) bool { return unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r) }

func (g *Grid) answer(text string) {
	if len(g.effects.Answers) < maxAnswers {
		g.effects.Answers = append(g.effects.Answers, text...)
	}
}

// query answers a sequence if it is a question.
func (g *Grid) query(cmd ansi.Cmd, n int) {
	column, row := g.Cursor()
	if g.origin {
		row = max(row-g.top, 0)
	}
	switch prefix, final := cmd.Prefix(), cmd.Final(); {
	case final == 'c' && prefix == 0 && n == 0:
		g.answer(ansi.PrimaryDeviceAttributes(62, 22))
	case final == 'c' && prefix == '>' && n == 0:
		g.answer(ansi.SecondaryDeviceAttributes(1, 10, 0))
	case final == 'n' && prefix == 0 && n == 5:
		g.answer("\x1b[0n")
	case final == 'n' && prefix == 0 && n == 6:
		g.answer(ansi.CursorPositionReport(row+1, column+1))
	case final == 'n' && prefix == '?' && n == 6:
		g.answer(ansi.ExtendedCursorPositionReport(row+1, column+1, 0))
	case final == 'q' && prefix == '>' && n == 0:
		g.answer("\x1bP>|perch\x1b\\")
	case final == 'u' && prefix == '?':
		g.answer(fmt.Sprintf("\x1b[?%du", g.keyboard()[0]))
	case final == 't' && prefix == 0 && n == 18:
		g.answer(ansi.WindowOp(8, len(g.rows), g.columns))
	}
}

func (g *Grid) stackTitle(operation int) {
	const push, pop = 22, 23
	if last := len(g.titles) - 1; operation == pop && last >= 0 {
		g.title = g.titles[last]
		g.titles = g.titles[:last]
	} else if operation == push && len(g.titles) < maxTitles {
		g.titles = append(g.titles, g.title)
	}
}

// command carries out an OSC.
func (g *Grid) command(int, []byte) {
	if len(g.osc) == maxCommand {
		g.osc = nil
	}
	number, data, _ := bytes.Cut(g.osc, []byte(";"))
	switch text := string(data); string(number) {
	case "0", "2":
		g.SetTitle(text)
	case "8":
		_, address, _ := strings.Cut(text, ";")
		g.link = 0
		if address != "" && len(text) <= maxLinkBytes && text == strings.ToValidUTF8(text, "") && !strings.ContainsFunc(text, invisible) {
			g.link = g.number(text)
		}
	case "10":
		g.answerColor("10", text, g.colors.Foreground)
	case "11":
		g.answerColor("11", text, g.colors.Background)
	case "52":
		_, encoded, _ := strings.Cut(text, ";")
		if copied, err := base64.StdEncoding.DecodeString(encoded); err == nil && len(copied) > 0 {
			g.effects.Copied = string(copied)
		}
	}
	if cap(g.osc) > maxLinkBytes {
		g.osc = nil
	}
}

func (g *Grid) answerColor(number, question, value string) {
	if question == "?" && value != "" {
		g.answer("\x1b]" + number + ";" + value + "\x1b\\")
	}
}
