package proc

import "os"

func (System) input(pid int) string {
	path, _ := os.Readlink(procPath(pid, "fd/0"))
	return path
}
