package proc

import (
	"encoding/binary"
	"errors"
	"net/netip"
	"slices"
	"testing"
)

// The answers here are built at the offsets that .ci/macos checks; none is a recording.

// xnuProcess is what macOS says of each descriptor of one process. A nil one was closed after the listing.
type xnuProcess [][]byte

func (p xnuProcess) files() xnuFiles {
	list := func(int) (list []byte, _ error) {
		for fd, info := range p {
			kind := uint32(descriptorIsFile)
			if len(info) == socketInfoSize {
				kind = descriptorIsSocket
			}
			list = binary.LittleEndian.AppendUint32(list, uint32(fd))
			list = binary.LittleEndian.AppendUint32(list, kind)
		}
		return list, nil
	}
	describe := func(_ int, fd, _, size int32) ([]byte, bool) { return p[fd], len(p[fd]) == int(size) }
	return xnuFiles{list: list, describe: describe}
}

func fileAnswer(path string, flags, offset byte) []byte {
	info := make([]byte, fileInfoSize)
	info[fileFlagsAt] = flags
	info[fileOffsetAt] = offset
	copy(info[filePathAt:], path)
	return info
}

func socketAnswer(kind, options byte) []byte {
	info := make([]byte, socketInfoSize)
	info[socketKindAt] = kind
	info[socketOptionsAt] = options
	return info
}

func unixAnswer(options, own, peer byte, path string) []byte {
	info := socketAnswer(socketIsUnix, options)
	info[socketHandleAt] = own
	info[unixPeerAt] = peer
	copy(info[unixPathAt:], path)
	return info
}

func tcpAnswer(options byte, near, far string) []byte {
	info := socketAnswer(socketIsTCP, options)
	put := func(address netip.AddrPort, hostAt, portAt int) {
		if address.Addr().Is4() {
			hostAt += tcpIPv4At
		} else {
			info[tcpVersionsAt] = tcpHasIPv6
		}
		copy(info[hostAt:], address.Addr().AsSlice())
		binary.BigEndian.PutUint16(info[portAt:], address.Port())
	}
	put(netip.MustParseAddrPort(near), tcpNearHostAt, tcpNearPortAt)
	put(netip.MustParseAddrPort(far), tcpFarHostAt, tcpFarPortAt)
	return info
}

func TestOpenFilesOfMacOS(t *testing.T) {
	files := xnuProcess{
		fileAnswer("/dev/ttys004", 3, 0), nil, socketAnswer(0, 0),
		fileAnswer("/log", 2|fileAppends, 40), fileAnswer("/log", 1, 90), fileAnswer("/other", 2|fileAppends, 70),
	}.files()
	if open, err := files.open(1); err != nil || !slices.Equal(open, []string{"/dev/ttys004", "/log", "/log", "/other"}) {
		t.Errorf("holds %q: %v", open, err)
	}
	if end := files.lastAppend(1, "/log"); end != 40 {
		t.Errorf("its last write ended at %d", end)
	}
	files.list = func(int) ([]byte, error) { return nil, ErrGone }
	if _, err := files.open(1); !errors.Is(err, ErrGone) {
		t.Errorf("a process that has ended gives %v", err)
	}
}

func TestUnixSocketsOfMacOS(t *testing.T) {
	const path = "/tmp/zellij 501/api"
	client, _ := xnuProcess{unixAnswer(0, 3, 2, "")}.files().open(2)
	server, _ := xnuProcess{
		unixAnswer(socketListens, 1, 0, path), unixAnswer(0, 2, 3, path),
		unixAnswer(0, 4, 0, path), // its caller has gone
		unixAnswer(0, 5, 6, ""),   // one of a pair
	}.files().open(1)
	for i, want := range []Socket{{Path: path}, {Peer: client[0]}, {}, {}} {
		if got, ok := xnuSocket(server[i]); !ok || got != want {
			t.Errorf("%q is %+v, want %+v", server[i], got, want)
		}
	}
	if _, ok := xnuSocket(path); ok {
		t.Error("a file passes for a socket")
	}
}

func TestTCPSocketsOfMacOS(t *testing.T) {
	open, _ := xnuProcess{
		tcpAnswer(socketListens, "127.0.0.1:4500", "0.0.0.0:0"), tcpAnswer(socketListens, "[::1]:4501", "[::]:0"),
		tcpAnswer(0, "192.0.2.1:50000", "192.0.2.2:22"), tcpAnswer(0, "[2001:db8::1]:50001", "[2001:db8::2]:22"),
	}.files().open(1)
	for i, want := range []int{4500, 0, 0, 0} {
		if got := xnuPort(open[i]); got != want {
			t.Errorf("%q listens on %d, want %d", open[i], got, want)
		}
	}
	for ends, want := range map[[2]string]int{
		{"192.0.2.1:50000", "192.0.2.2:22"}:                   2,
		{"[::ffff:192.0.2.1]:50000", "[::ffff:192.0.2.2]:22"}: 2,
		{"[2001:db8::1]:50001", "[2001:db8::2]:22"}:           3,
		{"192.0.2.2:22", "192.0.2.1:50000"}:                   -1,
	} {
		name := xnuConnection(netip.MustParseAddrPort(ends[0]), netip.MustParseAddrPort(ends[1]))
		if got := slices.Index(open, name); got != want {
			t.Errorf("%q is descriptor %d, want %d", name, got, want)
		}
	}
}
