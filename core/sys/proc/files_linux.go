package proc

import (
	"bufio"
	"encoding/binary"
	"fmt"
	"net/netip"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"
)

// Open implements Files.
func (System) Open(pid int) ([]string, error) {
	descriptors, err := os.ReadDir(procPath(pid, "fd"))
	if err != nil {
		return nil, gone(err)
	}
	var names []string
	for _, fd := range descriptors {
		if name, err := os.Readlink(procPath(pid, "fd/"+fd.Name())); err == nil {
			names = append(names, name)
		}
	}
	return names, nil
}

// From linux/unix_diag.h.
const (
	diagName = iota
	diagFile
	diagPeer

	diagShowAll   = 1<<diagName | 1<<diagFile | 1<<diagPeer
	diagReplySize = 16
	diagListening = 10
)

const socketName = "socket:[%d]"

// Socket implements Files.
func (System) Socket(name string) (Socket, bool) {
	var inode uint32
	if _, err := fmt.Sscanf(name, socketName, &inode); err != nil {
		return Socket{}, false
	}
	reply, ok := askAboutSocket(inode)
	if !ok {
		return Socket{}, false
	}
	facts := attributes(reply[diagReplySize:])
	path := strings.TrimRight(string(facts[diagName]), "\x00")
	switch {
	case len(facts[diagFile]) < 4:
		return Socket{}, true
	case reply[2] == diagListening:
		return Socket{Path: renamed(path, binary.NativeEndian.Uint32(facts[diagFile]))}, true
	case len(facts[diagPeer]) == 4:
		return Socket{Peer: fmt.Sprintf(socketName, binary.NativeEndian.Uint32(facts[diagPeer]))}, true
	}
	return Socket{}, true
}

// askAboutSocket asks the kernel, as ss does. Nothing in /proc names a socket's peer.
func askAboutSocket(inode uint32) ([]byte, bool) {
	fd, err := unix.Socket(unix.AF_NETLINK, unix.SOCK_DGRAM|unix.SOCK_CLOEXEC, unix.NETLINK_SOCK_DIAG)
	if err != nil {
		return nil, false
	}
	defer unix.Close(fd)
	request := struct {
		unix.NlMsghdr
		Family              uint8
		_                   [3]uint8
		States, Inode, Show uint32
		Cookie              uint64
	}{Family: unix.AF_UNIX, States: ^uint32(0), Inode: inode, Show: diagShowAll, Cookie: ^uint64(0)}
	request.Len = uint32(binary.Size(request)) //nolint:gosec // 40
	request.Type = unix.SOCK_DIAG_BY_FAMILY
	request.Flags = unix.NLM_F_REQUEST
	message, err := binary.Append(nil, binary.NativeEndian, request)
	if err != nil || unix.Sendto(fd, message, 0, &unix.SockaddrNetlink{Family: unix.AF_NETLINK}) != nil {
		return nil, false
	}
	reply := make([]byte, 512)
	n, _, err := unix.Recvfrom(fd, reply, unix.MSG_DONTWAIT)
	if err != nil || n < unix.NLMSG_HDRLEN+diagReplySize || binary.NativeEndian.Uint16(reply[4:]) != unix.SOCK_DIAG_BY_FAMILY {
		return nil, false
	}
	return reply[unix.NLMSG_HDRLEN:n], true
}

func attributes(b []byte) map[uint16][]byte {
	values := map[uint16][]byte{}
	for len(b) >= unix.NLA_HDRLEN {
		size := int(binary.NativeEndian.Uint16(b))
		if size < unix.NLA_HDRLEN || size > len(b) {
			break
		}
		values[binary.NativeEndian.Uint16(b[2:])] = b[unix.NLA_HDRLEN:size]
		b = b[min((size+unix.NLA_ALIGNTO-1)&^(unix.NLA_ALIGNTO-1), len(b)):]
	}
	return values
}

// renamed returns what a socket's file is called now, or its first name if the file has left the folder.
func renamed(path string, inode uint32) string {
	folder := filepath.Dir(path)
	entries, _ := os.ReadDir(folder)
	for _, entry := range entries {
		var info unix.Stat_t
		sibling := filepath.Join(folder, entry.Name())
		if entry.Type() == os.ModeSocket && unix.Lstat(sibling, &info) == nil && uint32(info.Ino) == inode { //nolint:gosec // the kernel cuts it too
			return sibling
		}
	}
	return path
}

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

// Connection implements Connections.
func (System) Connection(from, to netip.AddrPort) string {
	const local, peer, inode = 1, 2, 9
	path := "/proc/net/tcp6"
	if from.Addr().Unmap().Is4() {
		path = "/proc/net/tcp"
	}
	table, _ := os.ReadFile(path)
	here, there := kernelForm(from), kernelForm(to)
	for line := range strings.Lines(string(table)) {
		if f := strings.Fields(line); len(f) > inode && f[local] == here && f[peer] == there {
			return "socket:[" + f[inode] + "]"
		}
	}
	return ""
}

// kernelForm spells an address as 32-bit words in the processor's own byte order.
func kernelForm(end netip.AddrPort) string {
	var form strings.Builder
	for word := range slices.Chunk(end.Addr().Unmap().AsSlice(), 4) {
		fmt.Fprintf(&form, "%08X", binary.NativeEndian.Uint32(word))
	}
	return fmt.Sprintf("%s:%04X", &form, end.Port())
}

// Listening implements Ports.
func (System) Listening() func(name string) int {
	ports := listeningPorts()
	return func(name string) int { return ports[name] }
}

func listeningPorts() map[string]int {
	const local, state, inode, listening = 1, 3, 9, "0A"
	file, err := os.Open("/proc/net/tcp")
	if err != nil {
		return nil
	}
	defer file.Close()
	ports := map[string]int{}
	lines := bufio.NewScanner(file)
	lines.Scan() // the heading
	for lines.Scan() {
		row := strings.Fields(lines.Text())
		// The listeners come first, and the rest can be many.
		if len(row) <= inode || row[state] != listening {
			break
		}
		_, hex, _ := strings.Cut(row[local], ":")
		if port, err := strconv.ParseUint(hex, 16, 16); err == nil {
			ports["socket:["+row[inode]+"]"] = int(port)
		}
	}
	return ports
}
