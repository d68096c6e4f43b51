package proc

import (
	"os"
	"strconv"
	"strings"
)

// children fails on a kernel built without these files. Each thread lists only its own.
func (s System) children(pid int) (children []Process, known bool) {
	threads, err := os.ReadDir(procPath(pid, "task"))
	if err != nil {
		return nil, true
	}
	var buf [8192]byte
	for _, thread := range threads {
		list, _, err := readSmall(procPath(pid, "task/"+thread.Name()+"/children"), buf[:])
		known = known || err == nil
		for field := range strings.FieldsSeq(string(list)) {
			child, _ := strconv.Atoi(field)
			if p, err := s.Get(child); err == nil && p.Parent == pid {
				children = append(children, p)
			}
		}
	}
	return children, known
}
