package proc

import (
	"fmt"
	"os"
	"strings"

	"golang.org/x/sys/unix"
)

// UnmapOwnCode lets go of the program's pages; those still in use come back as they are touched. Initialising every package maps
// most of the file once. The pages stay in the system's cache, which can then drop them sooner than those of a running program.
func UnmapOwnCode() {
	program, _ := os.Readlink("/proc/self/exe")
	smaps, _ := os.ReadFile("/proc/self/smaps")
	for _, m := range untouchedMappings(string(smaps), program) {
		_, _, _ = unix.Syscall(unix.SYS_MADVISE, m.from, m.to-m.from, unix.MADV_DONTNEED)
	}
}

type mapping struct{ from, to uintptr }

// untouchedMappings leaves out any that differs from the file, as relocated data does: that would be lost.
func untouchedMappings(smaps, path string) (found []mapping) {
	var m mapping
	readOnly := false
	for line := range strings.Lines(smaps) {
		switch fields := strings.Fields(line); {
		case len(fields) < 2:
		case !strings.HasSuffix(fields[0], ":"):
			_, err := fmt.Sscanf(fields[0], "%x-%x", &m.from, &m.to)
			readOnly = err == nil && path != "" && strings.HasSuffix(line, " "+path+"\n") && strings.HasPrefix(fields[1], "r-")
		case fields[0] == "Anonymous:" || fields[0] == "Swap:":
			readOnly = readOnly && fields[1] == "0"
		case fields[0] == "VmFlags:" && readOnly:
			found = append(found, m)
		}
	}
	return found
}
