package grid

import (
	"strconv"

	"github.com/charmbracelet/x/ansi"
)

// Style is how a cell looks. The zero Style is the terminal's own.
type Style struct {
	foreground, background color
	// attributes has bit n set when the SGR parameter n, from bold (1) to struck out (9), is in force.
	// Above those is the shape of an underline that is not straight.
	attributes uint16
	// link is a number in a Table, or zero.
	link uint16
}

const (
	bold       = 1
	faint      = 2
	underline  = 4
	blink      = 5
	fastBlink  = 6
	reverse    = 7
	struckOut  = 9
	shapeShift = 10
	shapeBits  = 7 << shapeShift
)

// color keeps the form in which it was given in its top byte. Zero is the terminal's own.
type color uint32

const (
	// named is one of the 16, as the distance of its parameter from 30 or 40.
	named color = (iota + 1) << 24
	indexed
	direct
	valueBits color = 1<<24 - 1
)

// apply takes the parameters of one SGR sequence.
func (s *Style) apply(params ansi.Params) {
	if len(params) == 0 {
		*s = Style{}
	}
	for len(params) > 0 {
		n := parameterLength(params)
		s.applyOne(arg(params, 0, 0), params[1:n])
		params = params[n:]
	}
}

// parameterLength counts the first parameter with those that belong to it, after colons or, for a colour, semicolons.
func parameterLength(params ansi.Params) int {
	n := 1
	for n < len(params) && params[n-1].HasMore() {
		n++
	}
	if code := arg(params, 0, 0); n == 1 && (code == 38 || code == 48 || code == 58) {
		n = 3
		if arg(params, 1, 0) == 2 {
			n = 5
		}
	}
	return min(n, len(params))
}

func (s *Style) applyOne(code int, rest ansi.Params) {
	switch {
	case code == 0:
		*s = Style{}
	case code == underline && len(rest) > 0:
		s.setUnderline(arg(rest, 0, 0))
	case code == underline:
		s.setUnderline(1)
	case code == 21:
		s.setUnderline(2)
	case code == 24:
		s.setUnderline(0)
	case code == fastBlink:
		s.attributes |= 1 << blink
	case code <= struckOut:
		s.attributes |= 1 << code
	case code == 22:
		s.attributes &^= 1<<bold | 1<<faint
	case code >= 23 && code <= 29:
		s.attributes &^= 1 << (code - 20)
	case code >= 30 && code <= 39, code >= 90 && code <= 97:
		s.foreground.set(code-30, rest)
	case code >= 40 && code <= 49, code >= 100 && code <= 107:
		s.background.set(code-40, rest)
	}
}

// setUnderline takes none, straight, double, curly, dotted or dashed, from 0 to 5.
func (s *Style) setUnderline(shape int) {
	s.attributes &^= 1<<underline | shapeBits
	if shape > 0 {
		s.attributes |= 1 << underline
	}
	if shape > 1 && shape <= 5 {
		s.attributes |= uint16(shape) << shapeShift
	}
}

func (c *color) set(offset int, rest ansi.Params) {
	part := func(fromEnd int) color { return color(arg(rest, len(rest)-fromEnd, 0) & 0xff) }
	switch form := arg(rest, 0, 0); {
	case offset == 9:
		*c = 0
	case offset != 8:
		*c = named | color(offset)
	case form == 5 && len(rest) >= 2:
		*c = indexed | part(1)
	case form == 2 && len(rest) >= 4: // the colon form may put a colour space first
		*c = direct | part(3)<<16 | part(2)<<8 | part(1)
	}
}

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
