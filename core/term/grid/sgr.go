package grid

import (
	"strconv"

	"github.com/charmbracelet/x/ansi"
)

// StyleOf returns the style that escape sequences such as "\x1b[1;31m" leave in force.
func StyleOf(sequences string) Style {
	g := New(1, 1)
	_, _ = g.Write([]byte(sequences))
	return g.pen
}

// Unlinked is the style without its link.
func (s Style) Unlinked() Style {
	s.link = 0
	return s
}

// common is the part of a style that every terminal shows.
func (s Style) common() Style {
	s.attributes &^= shapeBits
	return s.Unlinked()
}

// Indexed is the style with the nearest of the 256 colours in place of each true one.
func (s Style) Indexed() Style {
	for _, c := range []*color{&s.foreground, &s.background} {
		if *c&^valueBits == direct {
			*c = indexed | color(ansi.Convert256(ansi.RGBColor{R: uint8(*c >> 16), G: uint8(*c >> 8), B: uint8(*c)}))
		}
	}
	return s
}

// AppendSGR writes a sequence that gives this style, but for its link, whatever came before.
func (s Style) AppendSGR(b []byte) []byte {
	b = append(b, "\x1b[0"...)
	for code := byte(bold); code <= struckOut; code++ {
		if s.attributes&(1<<code) != 0 {
			b = append(b, ';', '0'+code)
		}
	}
	b = append(s.background.appendSGR(s.foreground.appendSGR(b, 30), 40), 'm')
	// A sequence of its own, so that a terminal with no shapes drops only this.
	if shape := byte(s.attributes >> shapeShift); shape != 0 {
		b = append(b, ansi.ESC, '[', '4', ':', '0'+shape, 'm')
	}
	return b
}

func (c color) appendSGR(b []byte, base color) []byte {
	switch value := c & valueBits; c &^ valueBits {
	case named:
		return appendParams(b, base+value)
	case indexed:
		return appendParams(b, base+8, 5, value)
	case direct:
		return appendParams(b, base+8, 2, value>>16, value>>8&0xff, value&0xff)
	}
	return b
}

func appendParams(b []byte, params ...color) []byte {
	for _, n := range params {
		b = strconv.AppendUint(append(b, ';'), uint64(n), 10)
	}
	return b
}
