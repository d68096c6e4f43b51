package proc

import (
	"fmt"
	"os"
)

// LastAppend implements Appends.
func (System) LastAppend(pid int, path string) (end int64) {
	descriptors, _ := os.ReadDir(procPath(pid, "fd"))
	for _, fd := range descriptors {
		if name, _ := os.Readlink(procPath(pid, "fd/"+fd.Name())); name != path {
			continue
		}
		info, _ := os.ReadFile(procPath(pid, "fdinfo/"+fd.Name()))
		var position, flags int64
		if _, err := fmt.Sscanf(string(info), "pos: %d\nflags: %o", &position, &flags); err == nil && flags&int64(os.O_APPEND) != 0 {
			end = max(end, position)
		}
	}
	return end
}
