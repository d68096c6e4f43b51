package grid

import "unicode/utf8"

// Cell is 16 bytes, and holds no pointer for the collector to follow.
type Cell struct {
	// Char is a rune, Blank, SecondHalf, or the number of a cluster in its grid's Table.
	Char rune
	Style
}

const (
	// Blank is a cell that nothing was written to.
	Blank rune = 0
	// SecondHalf is the right cell of a wide character.
	SecondHalf   rune = -1
	firstCluster rune = utf8.MaxRune + 1
)

// Plain reports whether the cell means the same without its Table.
func (c Cell) Plain() bool { return c.Char < firstCluster && c.link == 0 }

// cluster returns the number of the cell's character in its Table, or zero.
func (c Cell) cluster() uint16 { return uint16(max(c.Char-firstCluster, 0)) }

// Cells is a row of them.
type Cells []Cell

// Cut blanks a wide character that lies across the left edge of column x, before one half is changed.
func (c Cells) Cut(x int) {
	if x > 0 && x < len(c) && c[x].Char == SecondHalf {
		c[x-1].Char = Blank
		c[x].Char = Blank
	}
}

type row struct {
	Cells
	// used is where the zero cells at the end begin, or later. It spares short lines the cost of a wide screen.
	used int
	// wrapped says that the text goes on in the next row.
	wrapped bool
}

func blankRows(columns, height int) []*row {
	cells := make(Cells, columns*height)
	kept := make([]row, height)
	rows := make([]*row, height)
	for y := range rows {
		kept[y].Cells = cells[y*columns : (y+1)*columns : (y+1)*columns]
		rows[y] = &kept[y]
	}
	return rows
}

func (r *row) line() Line { return Line{r.Cells[:r.used], r.wrapped} }

// set gives a blank row as much of a line as fits.
func (r *row) set(line Line) {
	r.used = copy(r.Cells, line.Cells)
	r.wrapped = line.Wrapped
	if r.used < len(line.Cells) && line.Cells[r.used].Char == SecondHalf {
		r.Cells[r.used-1].Char = Blank
	}
}

func (r *row) fill(from, to int, with Cell) {
	if from >= to {
		return
	}
	r.Cut(from)
	r.Cut(to)
	if to == len(r.Cells) {
		r.wrapped = false
	}
	switch {
	case with != (Cell{}):
		for x := from; x < to; x++ {
			r.Cells[x] = with
		}
		r.used = max(r.used, to)
	case to < r.used:
		clear(r.Cells[from:to])
	case from < r.used:
		clear(r.Cells[from:r.used])
		r.used = from
	}
}

// open makes room for n cells at x, and pushes as many off the end.
func (r *row) open(x, n int, with Cell) {
	n = min(n, len(r.Cells)-x)
	r.Cut(x)
	r.Cut(len(r.Cells) - n)
	copy(r.Cells[x+n:], r.Cells[x:])
	for i := range n {
		r.Cells[x+i] = with
	}
	r.used = min(max(r.used, x)+n, len(r.Cells))
}

// remove takes out n cells at x.
func (r *row) remove(x, n int, with Cell) {
	n = min(n, len(r.Cells)-x)
	r.Cut(x)
	r.Cut(x + n)
	copy(r.Cells[x:], r.Cells[x+n:])
	for i := range n {
		r.Cells[len(r.Cells)-1-i] = with
	}
	if with != (Cell{}) {
		r.used = len(r.Cells)
	} else if x < r.used {
		r.used = max(x, r.used-n)
	}
}
