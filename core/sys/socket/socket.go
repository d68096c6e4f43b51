// Package socket dials and listens on sockets that only this user can reach.
package socket

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"strings"
)

// longestSocketPath is the smallest limit among the systems.
const longestSocketPath = 103

// Address is where the socket is.
type Address struct {
	// Socket is where this process would listen.
	Socket string
	// Landmark is a path that any process of the user can work out. It is the socket or a link to it.
	Landmark string
}

// AddressFor returns the address for a user's home folder and XDG_RUNTIME_DIR, which may be empty.
func AddressFor(userHome, runtimeDir string) Address {
	// One account can have several homes, each with a perch of its own.
	sum := sha256.Sum256([]byte(filepath.Clean(userHome)))
	landmark := filepath.Join(fallbackFolder(), hex.EncodeToString(sum[:4])+".sock")
	socket := filepath.Join(runtimeDir, "perch", "control.sock")
	if info, err := os.Stat(runtimeDir); err != nil || !filepath.IsAbs(runtimeDir) || !ownedByUs(info) || len(socket) > longestSocketPath {
		socket = landmark
	}
	return Address{Socket: socket, Landmark: landmark}
}

// privateFolder makes a folder that only this user can enter, or says why the one that is there will not do.
func privateFolder(dir string) error {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	info, err := os.Lstat(dir)
	if err != nil {
		return err
	}
	if !info.IsDir() || !ownedByUs(info) {
		return fmt.Errorf("%s is not a folder of yours; remove it, or set XDG_RUNTIME_DIR to one that is", dir)
	}
	return os.Chmod(dir, 0o700)
}

// Beside returns the address of another of this user's sockets. It is not under XDG_RUNTIME_DIR, which goes at logout.
func (a Address) Beside(name string) Address {
	path := strings.TrimSuffix(a.Landmark, ".sock") + "-" + name + ".sock"
	return Address{Socket: path, Landmark: path}
}

// SharedFolder makes the private folder that every process of the user finds, whatever its environment.
func (a Address) SharedFolder() (string, error) {
	dir := filepath.Dir(a.Landmark)
	return dir, privateFolder(dir)
}

// Dial returns a connection to a process of this user.
func Dial(path string) (*net.UnixConn, error) {
	conn, err := net.DialUnix("unix", nil, &net.UnixAddr{Name: path, Net: "unix"})
	if err != nil {
		return nil, err
	}
	// What comes over the socket decides which commands a door runs.
	if err := checkPeer(conn, os.Geteuid()); err != nil {
		return nil, errors.Join(err, conn.Close())
	}
	return conn, nil
}
