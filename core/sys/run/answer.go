package run

import "fmt"

// longestAnswer keeps a program that prints without end from filling memory before its deadline.
const longestAnswer = 64 << 20

var errTooMuch = fmt.Errorf("it printed over %d MB", longestAnswer>>20)

// answer is a program's standard output. Its error closes the pipe, which ends most programs.
type answer struct {
	kept []byte
	over bool
}

func (a *answer) Write(p []byte) (int, error) {
	if len(a.kept)+len(p) > longestAnswer {
		a.over = true
		return 0, errTooMuch
	}
	a.kept = append(a.kept, p...)
	return len(p), nil
}
