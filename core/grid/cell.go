package grid

import "unicode/utf8"

// cell is 16 bytes, and holds no pointer for the collector to follow.
type cell struct {
	// char is a rune, blank, secondHalf, or a cluster's number added to firstCluster.
	char rune
	style
}

const (
	blank rune = 0
	// secondHalf is the right cell of a wide character.
	secondHalf   rune = -1
	firstCluster rune = utf8.MaxRune + 1
)

type row []cell

func blankRows(columns, height int) []row {
	cells := make(row, columns*height)
	rows := make([]row, height)
	for y := range rows {
		rows[y] = cells[y*columns : (y+1)*columns : (y+1)*columns]
	}
	return rows
}

// cut blanks a wide character that lies across the left edge of column x, before one half is changed.
func (r row) cut(x int) {
	if x > 0 && x < len(r) && r[x].char == secondHalf {
		r[x-1].char, r[x].char = blank, blank
	}
}

func (r row) fill(from, to int, with cell) {
	if from >= to {
		return
	}
	r.cut(from)
	r.cut(to)
	if with == (cell{}) {
		clear(r[from:to])
		return
	}
	for x := from; x < to; x++ {
		r[x] = with
	}
}

// open makes room for n cells at x, and pushes as many off the end.
func (r row) open(x, n int, with cell) {
	n = min(n, len(r)-x)
	r.cut(x)
	r.cut(len(r) - n)
	copy(r[x+n:], r[x:])
	for i := range n {
		r[x+i] = with
	}
}

// remove takes out n cells at x.
func (r row) remove(x, n int, with cell) {
	n = min(n, len(r)-x)
	r.cut(x)
	r.cut(x + n)
	copy(r[x:], r[x+n:])
	for i := range n {
		r[len(r)-1-i] = with
	}
}

// clusters numbers the characters that are made of several runes.
type clusters struct {
	texts   []string
	numbers map[string]rune
}

// Past these limits further marks are dropped. The longest emoji has 35 bytes.
const (
	maxClusters     = 1 << 14
	maxClusterBytes = 64
)

func (c *clusters) number(text []byte) (rune, bool) {
	if char, ok := c.numbers[string(text)]; ok {
		return char, true
	}
	if len(c.texts) == maxClusters || len(text) > maxClusterBytes {
		return blank, false
	}
	if c.numbers == nil {
		c.numbers = map[string]rune{}
	}
	char, kept := firstCluster+rune(len(c.texts)), string(text)
	c.texts, c.numbers[kept] = append(c.texts, kept), char
	return char, true
}

func (c *clusters) appendText(b []byte, char rune) []byte {
	switch {
	case char == secondHalf:
		return b
	case char == blank:
		return append(b, ' ')
	case char >= firstCluster:
		return append(b, c.texts[char-firstCluster]...)
	}
	return utf8.AppendRune(b, char)
}
