package proc

import (
	"encoding/binary"
	"fmt"
	"slices"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

// From linux/inet_diag.h.
const (
	inetReplySize  = 72
	inetReplyInode = 68
	inetInfo       = 2
)

// tcpInfo is the start of linux/tcp.h's tcp_info. unix.TCPInfo has padding that binary.Decode would not skip.
type tcpInfo struct {
	_ [44]byte
	// These are in milliseconds.
	SentAgo, _, ReceivedAgo uint32
	_                       [72]byte
	BytesReceived           uint64
}

var _ Requests = System{}

// Unanswered implements Requests.
func (s System) Unanswered(pid int) (sent []time.Time) {
	open, _ := s.Open(pid) // one that has ended has none
	now := time.Now()
	for _, reply := range slices.Concat(established(unix.AF_INET), established(unix.AF_INET6)) {
		if !slices.Contains(open, fmt.Sprintf(socketName, binary.NativeEndian.Uint32(reply[inetReplyInode:]))) {
			continue
		}
		var info tcpInfo
		_, err := binary.Decode(attributes(reply[inetReplySize:])[inetInfo], binary.NativeEndian, &info)
		if err == nil && (info.SentAgo < info.ReceivedAgo || info.BytesReceived == 0) {
			sent = append(sent, now.Add(-time.Duration(info.SentAgo)*time.Millisecond))
		}
	}
	return sent
}

// established asks the kernel about each TCP connection of an address family, as `ss --info` does.
func established(family uint8) (replies [][]byte) {
	fd, err := unix.Socket(unix.AF_NETLINK, unix.SOCK_DGRAM|unix.SOCK_CLOEXEC, unix.NETLINK_SOCK_DIAG)
	if err != nil {
		return nil
	}
	defer unix.Close(fd)
	request := struct {
		unix.NlMsghdr
		Family, Protocol, Show, _ uint8
		States                    uint32
		_                         [48]uint8
	}{Family: family, Protocol: unix.IPPROTO_TCP, Show: 1 << (inetInfo - 1), States: 1 << unix.BPF_TCP_ESTABLISHED}
	request.Len = uint32(binary.Size(request)) //nolint:gosec // 72
	request.Type = unix.SOCK_DIAG_BY_FAMILY
	request.Flags = unix.NLM_F_REQUEST | unix.NLM_F_DUMP
	message, err := binary.Append(nil, binary.NativeEndian, request)
	if err != nil || unix.Sendto(fd, message, 0, &unix.SockaddrNetlink{Family: unix.AF_NETLINK}) != nil {
		return nil
	}
	batch := make([]byte, 32<<10)
	for {
		// The kernel has each batch ready before it is asked for, so none left is the end.
		n, _, err := unix.Recvfrom(fd, batch, unix.MSG_DONTWAIT)
		if err != nil {
			return replies
		}
		messages, _ := syscall.ParseNetlinkMessage(batch[:n])
		for _, m := range messages {
			if m.Header.Type == unix.SOCK_DIAG_BY_FAMILY && len(m.Data) >= inetReplySize {
				replies = append(replies, slices.Clone(m.Data))
			}
		}
	}
}
