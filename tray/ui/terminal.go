package ui

import (
	"slices"
	"time"

	"github.com/charmbracelet/x/ansi"
	"golang.org/x/term"

	"perch/core/term/grid"
	"perch/core/term/keys"
)

func (s *session) write(output []byte) {
	if len(output) == 0 {
		return
	}
	if _, err := s.terminal.Out.Write(output); err != nil {
		s.quit()
	}
}

// passOn gives the terminal what the open agent meant for it.
func (s *session) passOn(effects grid.Effects) {
	if effects.Bell {
		s.write([]byte{ansi.BEL})
	}
	if effects.Copied != "" {
		s.write([]byte(ansi.SetSystemClipboard(effects.Copied)))
	}
}

func (s *session) measure() {
	columns, lines, _ := term.GetSize(int(s.terminal.Out.Fd()))
	if columns == 0 || lines == 0 {
		columns, lines = 80, 24
	}
	s.painter.Forget()
	s.model.resize(columns, lines)
}

func (s *session) readKeys() {
	defer s.quit()
	for input := make([]byte, 16<<10); s.ctx.Err() == nil; {
		n, err := s.terminal.In.Read(input)
		if err != nil {
			return
		}
		chunk := slices.Clone(input[:n])
		s.post(func() { s.take(s.decoder.Feed(chunk)) })
	}
}

func (s *session) take(events []keys.Event) {
	if s.flushAt = (time.Time{}); s.decoder.Pending() {
		s.flushAt = time.Now().Add(escapeWait)
	}
	for _, event := range events {
		if s.ctx.Err() == nil {
			s.handle(event)
		}
	}
}
