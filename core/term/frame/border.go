package frame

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
