package frame

import "perch/core/grid"

// Joint returns the piece of a line that reaches to those sides.
func Joint(up, down, left, right bool) rune {
	i := 0
	for bit, reaches := range [...]bool{up, down, left, right} {
		if reaches {
			i |= 1 << bit
		}
	}
	return [...]rune{' ', '│', '│', '│', '─', '┘', '┐', '┤', '─', '└', '┌', '├', '─', '┴', '┬', '┼'}[i]
}

// Box draws a line along the inside of an area's edge.
func (f *Frame) Box(area Rect, style grid.Style) {
	right, bottom := area.X+area.Width-1, area.Y+area.Height-1
	for _, x := range [...]int{area.X, right} {
		f.Fill(Rect{x, area.Y, 1, area.Height}, '│', style)
		for _, y := range [...]int{area.Y, bottom} {
			f.Fill(Rect{area.X + 1, y, area.Width - 2, 1}, '─', style)
			f.Fill(Rect{x, y, 1, 1}, Joint(y > area.Y, y < bottom, x > area.X, x < right), style)
		}
	}
}
