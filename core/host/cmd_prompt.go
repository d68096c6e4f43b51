package host

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"perch/core/host/layout"
	"perch/core/host/script"
	"perch/core/sys/text"
)

const maxPromptHistory = 100

// overlay takes a client's keys for a while.
type overlay interface {
	// press is given a key's name, and the text that it or a paste would type.
	press(c *client, key, typed string)
	draw(c *client)
}

func promptCommands() map[string]handler {
	return map[string]handler{
		"command-prompt":       {"1bkiNIptT", ofNothing, withClient('t', commandPrompt)},
		"confirm-before":       {"bycpt", ofNothing, withClient('t', confirmBefore)},
		"show-prompt-history":  {"", ofNothing, showPromptHistory},
		"clear-prompt-history": {"", ofNothing, clearPromptHistory},
	}
}

// prompt is a line being typed on the status line.
type prompt struct {
	// asked is the command-prompt that opened it.
	asked           script.Command
	labels, initial []string
	answers         []string
	// before and after are the text on either side of the cursor.
	before, after []rune
	recalled      int
	done          func(answers ...string)
}

func commandPrompt(c *cmdContext, cl *client) error {
	template, err := c.parse(cmp.Or(c.Arg(0), "%1"))
	if err != nil {
		return err
	}
	p := &prompt{asked: c.Command, labels: []string{":"}, done: func(answers ...string) { cl.runFilled(template, answers) }}
	if c.Has('p') || len(c.Args) > 0 && len(template) > 0 {
		p.labels = nil
		for label := range strings.SplitSeq(c.Get('p'), ",") {
			if !c.Has('p') {
				label = "(" + template[0][0] + ")"
			}
			p.labels = append(p.labels, c.expand(label, cl.pane())+" ")
		}
	}
	for initial := range strings.SplitSeq(c.Get('I'), ",") {
		p.initial = append(p.initial, c.expand(initial, cl.pane()))
	}
	if !c.Has('i') {
		p.before = []rune(p.initial[0])
	}
	cl.overlay = p
	return nil
}

func confirmBefore(c *cmdContext, cl *client) error {
	lines, err := c.parse(c.Arg(0))
	if err != nil || len(lines) == 0 {
		return err
	}
	yes := cmp.Or(c.Get('c'), "y")
	byDefault := c.Has('y')
	label := cmp.Or(c.expand(c.Get('p'), cl.pane()), fmt.Sprintf("Confirm '%s'? (%s/n)", lines[0][0], yes))
	// The answer is about this pane, even if another has become active by then.
	about := cl.pane()
	cl.overlay = &prompt{asked: script.Command{Flags: map[byte][]string{'k': {""}}}, labels: []string{label + " "}, done: func(answers ...string) {
		if !about.closed && (answers[0] == yes || byDefault && answers[0] == "Enter") {
			run := &cmdContext{host: cl.host, client: cl, here: about}
			run.showResult(run.run(lines))
		}
	}}
	return nil
}

// runFilled puts answers in place of %% and %1 to %9. An answer stays one word, unless it stands for a whole command.
func (c *client) runFilled(template []script.Line, answers []string) {
	pairs := []string{"%%%", answers[0], "%%", answers[0]}
	for i, answer := range answers {
		pairs = append(pairs, fmt.Sprint("%", i+1), answer)
	}
	fill := strings.NewReplacer(pairs...)
	run := &cmdContext{host: c.host, client: c}
	if len(template) == 1 && len(template[0]) == 1 {
		run.showResult(run.runText(fill.Replace(template[0][0])))
		return
	}
	var lines []script.Line
	for _, line := range template {
		line = slices.Clone(line)
		for i, word := range line {
			line[i] = fill.Replace(word)
		}
		lines = append(lines, line)
	}
	run.showResult(run.run(lines))
}

func (p *prompt) text() string { return string(p.before) + string(p.after) }

func (p *prompt) press(c *client, key, typed string) {
	incremental := p.asked.Has('i')
	was := p.text()
	switch {
	case p.asked.Has('k'):
		p.accept(c, key)
	case p.asked.Has('N') && (typed == "" || strings.Trim(typed, "0123456789") != ""):
		p.accept(c, was)
		c.passOn = true
	case key == "Escape" || key == "C-c" || key == "C-g" || key == "Enter" && incremental:
		c.overlay = nil
	case p.asked.Has('1') && typed != "":
		p.accept(c, typed)
	case key == "Enter" || key == "C-j":
		if h := c.host; was != "" {
			h.history = append(slices.DeleteFunc(h.history, func(old string) bool { return old == was }), was)
			h.history = h.history[max(len(h.history)-maxPromptHistory, 0):]
		}
		p.accept(c, was)
	case incremental && (key == "C-s" || key == "C-r"):
		if was == "" {
			p.before = []rune(p.initial[0])
		}
		p.done(map[string]string{"C-s": "+", "C-r": "-"}[key] + p.text())
	default:
		p.edit(c.host, key, typed)
		if incremental && p.text() != was {
			p.done("=" + p.text())
		}
	}
}

func (p *prompt) accept(c *client, answer string) {
	p.answers = append(p.answers, answer)
	p.before = nil
	p.after = nil
	if next := len(p.answers); next == len(p.labels) {
		c.overlay = nil
		p.done(p.answers...)
	} else if next < len(p.initial) {
		p.before = []rune(p.initial[next])
	}
}

func (p *prompt) edit(h *host, key, typed string) {
	all := []rune(p.text())
	at := len(p.before)
	wordStart := len([]rune(string(p.before)[:strings.LastIndex(strings.TrimRight(string(p.before), " "), " ")+1]))
	// keep leaves the text up to one place before the cursor, and that from another after it.
	keep := func(upTo, from int) {
		p.before = slices.Clone(all[:min(max(upTo, 0), len(all))])
		p.after = all[min(max(from, 0), len(all)):]
	}
	switch key {
	case "Left", "C-b":
		keep(at-1, at-1)
	case "Right", "C-f":
		keep(at+1, at+1)
	case "Home", "C-a":
		keep(0, 0)
	case "End", "C-e":
		keep(len(all), len(all))
	case "M-b", "C-Left":
		keep(wordStart, wordStart)
	case "BSpace", "C-h":
		keep(at-1, at)
	case "DC", "C-d":
		keep(at, at+1)
	case "C-u":
		keep(0, len(all))
	case "C-k":
		keep(at, len(all))
	case "C-w":
		keep(wordStart, at)
	case "Up", "C-p":
		p.recall(h.history, 1)
	case "Down", "C-n":
		p.recall(h.history, -1)
	case "Tab":
		if spec, err := script.Find(string(p.before)); err == nil && len(p.asked.Args) == 0 {
			p.before = []rune(spec.Name + " ")
		}
	default:
		p.before = append(p.before, []rune(text.Inert(strings.NewReplacer("\n", " ", "\r", " ").Replace(typed)))...)
	}
}

func (p *prompt) recall(history []string, back int) {
	p.recalled = min(max(p.recalled+back, 0), len(history))
	p.before = nil
	p.after = nil
	if p.recalled > 0 {
		p.before = []rune(history[len(history)-p.recalled])
	}
}

func (p *prompt) draw(c *client) {
	head := p.labels[len(p.answers)] + string(p.before)
	head = ansi.TruncateLeft(head, ansi.StringWidth(head)+1-c.size[layout.Across], "")
	c.drawMessage(head + string(p.after))
	c.showCursor(layout.Pair{ansi.StringWidth(head), c.statusRow()})
}

func showPromptHistory(c *cmdContext) error {
	c.println(strings.Join(c.history, "\n"))
	return nil
}

func clearPromptHistory(c *cmdContext) error {
	c.history = nil
	return nil
}
