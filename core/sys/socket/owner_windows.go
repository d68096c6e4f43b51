package socket

import (
	"io/fs"
	"net"
	"os"
	"path/filepath"
)

// Windows has no uids. The socket lies in the user's profile, whose access list keeps other users out.

func fallbackFolder() string {
	dir, err := os.UserCacheDir()
	if err != nil {
		dir = os.TempDir()
	}
	return filepath.Join(dir, "perch")
}

func ownedByUs(fs.FileInfo) bool { return true }

func checkPeer(*net.UnixConn, int) error { return nil }
