package host

import (
	"errors"

	"perch/core/host/wire"
	"perch/core/term/keys"
)

func (p *pane) focus(focused bool) {
	if focused != p.focused {
		p.focused = focused
		_ = p.send(keys.Focus(focused))
	}
}

func (p *pane) send(e keys.Event) error { return p.input(e.Encode(p.grid.Modes())) }

func (p *pane) paste(pasted string) error { return p.send(keys.Paste(pasted)) }

// input is write for what comes from a person, which select-pane -d turns away.
func (p *pane) input(typed []byte) error {
	if p.ended != nil {
		return errors.New("target pane has exited")
	} else if p.inputOff {
		return errors.New("target pane has its input turned off")
	}
	return p.write(typed)
}

// write never waits: what the program does not take at once is kept for it, up to a limit.
func (p *pane) write(input []byte) error {
	if len(input) > 0 && !p.writing {
		input = input[writeNow(p.pty, input):]
	}
	if len(input) == 0 {
		return nil
	} else if len(p.unread)+len(input) > wire.Longest {
		return errors.New("the program in the pane is not reading its input")
	}
	if p.unread = append(p.unread, input...); !p.writing {
		p.writing = true
		go p.host.locked("a pane", func() {
			for len(p.unread) > 0 {
				part := p.unread
				p.unread = nil
				p.host.unlocked(func() { _, _ = p.pty.Write(part) })
			}
			p.writing = false
		})
	}
	return nil
}
