package grid

// Text returns the rows, each ended by a newline, without the blanks at the right and at the bottom.
func (g *Grid) Text() string { return g.render(func(style) style { return style{} }) }

// Styled is Text with colours and attributes. It holds no other escape or control, and each row ends unstyled.
func (g *Grid) Styled() string { return g.render(func(s style) style { return s }) }

func (g *Grid) render(shown func(style) style) string {
	var out []byte
	end := 0
	for _, line := range g.rows {
		for len(line) > 0 && invisible(line[len(line)-1].char, shown(line[len(line)-1].style)) {
			line = line[:len(line)-1]
		}
		var pen style
		for _, c := range line {
			if s := shown(c.style); s != pen {
				out, pen = s.appendSGR(out), s
			}
			out = g.clusters.appendText(out, c.char)
		}
		if pen != (style{}) {
			out = style{}.appendSGR(out)
		}
		if out = append(out, '\n'); len(line) > 0 {
			end = len(out)
		}
	}
	return string(out[:end])
}

func invisible(char rune, s style) bool {
	const showOnBlanks = 1<<underline | 1<<reverse | 1<<struckOut
	return (char == blank || char == ' ') && s.background == 0 && s.attributes&showOnBlanks == 0
}
