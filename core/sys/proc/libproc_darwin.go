package proc

import (
	"encoding/binary"
	"errors"
	"os"
	"sync"
	"time"

	"github.com/ebitengine/purego"
	"golang.org/x/sys/unix"
)

type libproc struct {
	listPIDs func(kind, of uint32, into *int32, size int32) int32
	pidInfo  func(pid, flavour int32, arg uint64, into *byte, size int32) int32
	fdInfo   func(pid, fd, flavour int32, into *byte, size int32) int32
	pidPath  func(pid int32, into *byte, size uint32) int32
	// tick is the unit of processor times, as a fraction of a nanosecond.
	tick [2]uint32
}

// lib needs no dlopen: all of it is in libSystem, which every process has.
var lib = sync.OnceValue(func() *libproc {
	var l libproc
	var timebase func(*[2]uint32) int32
	purego.RegisterLibFunc(&l.listPIDs, purego.RTLD_DEFAULT, "proc_listpids")
	purego.RegisterLibFunc(&l.pidInfo, purego.RTLD_DEFAULT, "proc_pidinfo")
	purego.RegisterLibFunc(&l.fdInfo, purego.RTLD_DEFAULT, "proc_pidfdinfo")
	purego.RegisterLibFunc(&l.pidPath, purego.RTLD_DEFAULT, "proc_pidpath")
	purego.RegisterLibFunc(&timebase, purego.RTLD_DEFAULT, "mach_timebase_info")
	timebase(&l.tick)
	return &l
})

func pidsBy(kind uint32, of int) []int {
	const pidSize = 4
	for room := 1024; ; room *= 4 {
		found := make([]int32, room)
		count := int(lib().listPIDs(kind, uint32(of), &found[0], int32(room*pidSize))) / pidSize
		if count < room {
			pids := make([]int, max(count, 0))
			for i := range pids {
				pids[i] = int(found[i])
			}
			return pids
		}
	}
}

func listPIDs() ([]int, error) {
	pids := pidsBy(listByUser, os.Geteuid())
	if len(pids) == 0 {
		return nil, errors.New("macOS lists no processes, not even perch")
	}
	return pids, nil
}

// childPIDs includes other users' processes: a terminal's first one is login, which is root's.
func (System) childPIDs(parent int) ([]int, bool) { return pidsBy(listByParent, parent), true }

func pidInfo(pid int, flavour, size int32) ([]byte, bool) {
	info := make([]byte, size)
	return info, lib().pidInfo(int32(pid), flavour, 0, &info[0], size) == size
}

func processorTime(pid int) time.Duration {
	info, _ := pidInfo(pid, taskInfo, taskInfoSize)
	ticks := binary.NativeEndian.Uint64(info[taskUserAt:]) + binary.NativeEndian.Uint64(info[taskSystemAt:])
	return time.Duration(ticks * uint64(lib().tick[0]) / uint64(max(lib().tick[1], 1)))
}

// Cwd implements Table.
func (s System) Cwd(pid int) (string, error) {
	info, ok := pidInfo(pid, folderInfo, folderInfoSize)
	if !ok {
		return "", s.withheld(pid, "folder")
	}
	return unix.ByteSliceToString(info[folderPathAt:]), nil
}

// Exe implements Table. Once an upgrade has removed the file, macOS has no path that runs it.
func (s System) Exe(pid int) (string, error) {
	path := make([]byte, pathSize)
	if lib().pidPath(int32(pid), &path[0], pathSize) <= 0 {
		return "", s.withheld(pid, "program")
	}
	return unix.ByteSliceToString(path), nil
}
