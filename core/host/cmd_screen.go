package host

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"strconv"

	"perch/core/term/grid"
	"perch/core/term/keys"
)

// maxRepeats bounds -N, since nothing else runs meanwhile.
const maxRepeats = 10000

func screenCommands() map[string]handler {
	return map[string]handler{
		"send-keys":     {"FHlMRXNt", ofPane, sendKeys},
		"send-prefix":   {"2t", ofPane, sendPrefix},
		"capture-pane":  {"eJpqbESt", ofPane, capturePane},
		"clear-history": {"t", ofPane, clearHistory},
	}
}

// raw is input that no mode changes.
type raw string

func (r raw) Encode(grid.Modes) []byte { return []byte(r) }

func sendKeys(c *cmdContext) error {
	times, err := strconv.Atoi(cmp.Or(c.expand(c.Get('N'), c.pane), "1"))
	if err != nil || times < 1 || times > maxRepeats {
		return fmt.Errorf("the repeat count must be from 1 to %d", maxRepeats)
	}
	words := make([]string, len(c.Args))
	for i, word := range c.Args {
		words[i] = word
		if c.Has('F') {
			words[i] = c.expand(word, c.pane)
		}
	}
	switch {
	case c.Has('X'), c.Has('N') && len(words) == 0:
		return c.sendToCopyMode(words, times)
	case c.Has('M') && c.mouse == nil:
		return errors.New("no mouse target")
	case c.Has('M'):
		c.client.forward(c.mouse)
	case c.Has('R'):
		c.pane.feed([]byte("\x1bc"))
	}
	p := c.pane
	hex := c.Has('H')
	literal := c.Has('l')
	for i := range times * len(words) {
		word := words[i%len(words)]
		var e keys.Event = raw(word)
		if hex {
			b, err := strconv.ParseUint(word, 16, 8)
			if err != nil {
				return fmt.Errorf("%q is not a byte in hexadecimal", word)
			}
			e = raw([]byte{byte(b)})
		} else if key, named := keys.Parse(word); named && !literal {
			e = key
		}
		if err := c.sendKey(p, e); err != nil {
			return err
		}
	}
	return nil
}

// sendKey goes through the table of a pane's copy mode, if it is in one.
func (c *cmdContext) sendKey(p *pane, e keys.Event) error {
	key, isKey := e.(keys.Key)
	if b, bound := c.lookUp(key.String(), p.modeTable()); isKey && bound {
		defer func(here *pane) { c.here = here }(c.here)
		c.here = p
		return c.run(b.commands)
	}
	return p.sendSynchronized(e)
}

func sendPrefix(c *cmdContext) error {
	option := "prefix"
	if c.Has('2') {
		option = "prefix2"
	}
	if key, set := keys.Parse(c.session.options.Text(option)); set {
		return c.sendKey(c.pane, key)
	}
	return nil
}

func capturePane(c *cmdContext) (err error) {
	lines := grid.Capture{Last: math.MaxInt32, Styled: c.Has('e'), Join: c.Has('J')}
	if c.Get('S') == "-" {
		lines.First = math.MinInt32
	} else if c.Has('S') {
		lines.First, err = strconv.Atoi(c.Get('S'))
	}
	if err == nil && c.Has('E') && c.Get('E') != "-" {
		lines.Last, err = strconv.Atoi(c.Get('E'))
	}
	if err != nil {
		return errors.New("-S and -E take the number of a line, or -")
	}
	if c.Has('p') {
		c.pane.capture(lines, func(text string) { c.out.WriteString(text) })
		return nil
	}
	var captured string
	c.pane.capture(lines, func(text string) { captured = text })
	c.storeBuffer(c.Get('b'), captured)
	return nil
}

func clearHistory(c *cmdContext) error {
	c.pane.clearHistory()
	return nil
}
