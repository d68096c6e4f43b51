package proc

import (
	"encoding/binary"
	"fmt"
	"net/netip"
	"os"
	"slices"
	"strings"
)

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
