//go:build !linux

package tuiostest

import "net"

// peerOf knows no caller here, where no story runs.
func peerOf(net.Conn) int { return 0 }
