package host

import (
	"errors"

	"perch/core/frame"
)

type copying struct{}

func copyCommands() map[string]handler {
	return map[string]handler{"copy-mode": {"qt", ofPane, func(c *call) error {
		if c.Has('q') {
			return nil
		}
		return c.sendToCopying(nil, 0)
	}}}
}

func (c *call) sendToCopying([]string, int) error { return errors.New("the host has no copy mode") }
func (p *pane) view(string)                       {}
func (p *pane) resizeCopying()                    {}
func (p *pane) copyVariable(string) string        { return "" }
func (c *client) drawCopying(*pane, frame.Rect)   {}
