package proc

import (
	"net/netip"
	"path/filepath"
)

var (
	_ Files       = System{}
	_ Ports       = System{}
	_ Appends     = System{}
	_ Connections = System{}
	_ inputTable  = System{}
)

var openFiles = xnuFiles{list: listDescriptors, describe: describeDescriptor}

func listDescriptors(pid int) ([]byte, error) {
	for room := int32(256 * descriptorSize); ; room *= 4 {
		list := make([]byte, room)
		size := lib().pidInfo(int32(pid), descriptorList, 0, &list[0], room)
		if size <= 0 {
			return nil, System{}.withheld(pid, "open files")
		}
		if size < room {
			return list[:size], nil
		}
	}
}

func describeDescriptor(pid int, fd, flavour, size int32) ([]byte, bool) {
	info := make([]byte, size)
	return info, lib().fdInfo(int32(pid), fd, flavour, &info[0], size) == size
}

// Open implements Files.
func (System) Open(pid int) ([]string, error) { return openFiles.open(pid) }

// Socket implements Files.
func (System) Socket(name string) (Socket, bool) { return xnuSocket(name) }

// Listening implements Ports.
func (System) Listening() func(name string) int { return xnuPort }

// Connection implements Connections.
func (System) Connection(from, to netip.AddrPort) string { return xnuConnection(from, to) }

// LastAppend implements Appends.
func (System) LastAppend(pid int, path string) int64 {
	// The kernel names a file with no link in its path, and /tmp and /var are links.
	resolved, err := filepath.EvalSymlinks(path)
	if err != nil {
		return 0
	}
	return openFiles.lastAppend(pid, resolved)
}

func (System) input(pid int) string { return openFiles.file(pid, 0).path }
