package proc

import (
	"bytes"
	"strconv"
)

// Activity implements Meter. A kernel that keeps no such count leaves it zero.
func (System) Activity(pid int) Activity {
	return Activity{Read: countIn(procPath(pid, "io"), 1), Runs: countIn(procPath(pid, "schedstat"), 2)}
}

// countIn returns the number that is a file's word of that index.
func countIn(path string, index int) uint64 {
	var buf [64]byte
	content, _, _ := readSmall(path, buf[:])
	words := bytes.Fields(content)
	if len(words) <= index {
		return 0
	}
	count, _ := strconv.ParseUint(string(words[index]), 10, 64)
	return count
}
