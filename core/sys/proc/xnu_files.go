package proc

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"net/netip"
	"slices"
	"strconv"
	"strings"
)

// xnuFiles reads the descriptors of processes on macOS. The kernel describes a socket only by its process and
// descriptor, so the name that Open gives it holds all that is asked about it later.
type xnuFiles struct {
	// list is the answer to PROC_PIDLISTFDS.
	list func(pid int) ([]byte, error)
	// describe is proc_pidfdinfo. It fails for a descriptor of another type, and for one that has been closed.
	describe func(pid int, fd, flavour, size int32) ([]byte, bool)
}

// The names of sockets begin with these.
const (
	unixListener = "unix listening at "
	unixAccepted = "unix accepted from "
	unixOther    = "unix "
	tcpListener  = "tcp listening on "
)

func (x xnuFiles) descriptors(pid int, ofType uint32) (fds []int32, err error) {
	list, err := x.list(pid)
	for entry := range slices.Chunk(list, descriptorSize) {
		if binary.LittleEndian.Uint32(entry[descriptorTypeAt:]) == ofType {
			fds = append(fds, int32(binary.LittleEndian.Uint32(entry[descriptorNumberAt:])))
		}
	}
	return fds, err
}

type xnuFile struct {
	path    string
	offset  int64
	appends bool
}

// file is zero for a descriptor that is no file.
func (x xnuFiles) file(pid int, fd int32) xnuFile {
	info, ok := x.describe(pid, fd, fileInfo, fileInfoSize)
	if !ok {
		return xnuFile{}
	}
	return xnuFile{
		path:    cString(info[filePathAt:]),
		offset:  int64(binary.LittleEndian.Uint64(info[fileOffsetAt:])),
		appends: binary.LittleEndian.Uint32(info[fileFlagsAt:])&fileAppends != 0,
	}
}

func (x xnuFiles) open(pid int) ([]string, error) {
	files, err := x.descriptors(pid, descriptorIsFile)
	if err != nil {
		return nil, err
	}
	sockets, err := x.descriptors(pid, descriptorIsSocket)
	if err != nil {
		return nil, err
	}
	var names []string
	for _, fd := range files {
		names = append(names, x.file(pid, fd).path)
	}
	for _, fd := range sockets {
		if info, ok := x.describe(pid, fd, socketInfo, socketInfoSize); ok {
			names = append(names, xnuSocketName(info))
		}
	}
	return slices.DeleteFunc(names, func(name string) bool { return name == "" }), nil
}

func (x xnuFiles) lastAppend(pid int, path string) (end int64) {
	fds, _ := x.descriptors(pid, descriptorIsFile)
	for _, fd := range fds {
		if file := x.file(pid, fd); file.appends && file.path == path {
			end = max(end, file.offset)
		}
	}
	return end
}

// xnuSocketName is empty for a kind of socket that nothing asks about.
func xnuSocketName(info []byte) string {
	listens := binary.LittleEndian.Uint16(info[socketOptionsAt:])&socketListens != 0
	switch binary.LittleEndian.Uint32(info[socketKindAt:]) {
	case socketIsUnix:
		path := cString(info[unixPathAt:])
		peer := binary.LittleEndian.Uint64(info[unixPeerAt:])
		switch {
		case listens:
			return unixListener + path
		// An accepted socket takes the path of its listener, and a caller has none.
		case path != "" && peer != 0:
			return unixAccepted + strconv.FormatUint(peer, 16)
		}
		return unixOther + strconv.FormatUint(binary.LittleEndian.Uint64(info[socketHandleAt:]), 16)
	case socketIsTCP:
		near := xnuAddress(info, tcpNearHostAt, tcpNearPortAt)
		if listens {
			return tcpListener + near.String()
		}
		return xnuConnection(near, xnuAddress(info, tcpFarHostAt, tcpFarPortAt))
	}
	return ""
}

func xnuAddress(info []byte, hostAt, portAt int) netip.AddrPort {
	host := netip.AddrFrom4([4]byte(info[hostAt+tcpIPv4At:]))
	if info[tcpVersionsAt]&tcpHasIPv6 != 0 {
		host = netip.AddrFrom16([16]byte(info[hostAt:]))
	}
	// The port is in the network's byte order, in the low half of an int.
	return netip.AddrPortFrom(host, binary.BigEndian.Uint16(info[portAt:]))
}

func xnuConnection(from, to netip.AddrPort) string {
	return fmt.Sprintf("tcp from %s %d to %s %d", from.Addr().Unmap(), from.Port(), to.Addr().Unmap(), to.Port())
}

func xnuSocket(name string) (Socket, bool) {
	if path, listens := strings.CutPrefix(name, unixListener); listens {
		return Socket{Path: path}, true
	}
	if peer, accepted := strings.CutPrefix(name, unixAccepted); accepted {
		return Socket{Peer: unixOther + peer}, true
	}
	return Socket{}, strings.HasPrefix(name, unixOther)
}

func xnuPort(name string) int {
	address, err := netip.ParseAddrPort(strings.TrimPrefix(name, tcpListener))
	if err != nil || !address.Addr().Is4() {
		return 0
	}
	return int(address.Port())
}

func cString(b []byte) string {
	s, _, _ := bytes.Cut(b, []byte{0})
	return string(s)
}
