// Package leftovers removes the files that a killed perch leaves behind. Each of them is harmless, so a failure is no error.
package leftovers

import (
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"syscall"
	"time"

	"github.com/gofrs/flock"

	"perch/core/agent"
)

// inUseFor is longer than any launch or door holds on to its file.
const inUseFor = 5 * time.Minute

// Folders is where such files lie.
type Folders struct {
	// Doors holds the claims and scripts of terminals that are starting, Locks the lock of each agent
	// that is being written to, and Temp the sockets of launches.
	Doors, Locks, Temp string
}

// Of removes the files of one agent.
func (f Folders) Of(id agent.ID) {
	_ = os.Remove(filepath.Join(f.Doors, "starting-"+string(id)))
	removeLock(filepath.Join(f.Locks, string(id)+".lock"))
}

// Sweep removes every file that no running perch can be using.
func (f Folders) Sweep() {
	each(f.Locks, `^[0-9a-hjkmnp-tv-z]{8}\.lock$`, func(path string, _ fs.FileInfo) { removeLock(path) })
	each(f.Doors, `^(starting-\w+|perch-\w+\.command)$`, removeOld)
	each(f.Temp, `^perch-(new|start)-\d+$`, removeOld)
}

func each(dir, pattern string, visit func(string, fs.FileInfo)) {
	entries, _ := os.ReadDir(dir)
	names := regexp.MustCompile(pattern)
	for _, entry := range entries {
		if !names.MatchString(entry.Name()) {
			continue
		}
		if info, err := entry.Info(); err == nil {
			visit(filepath.Join(dir, entry.Name()), info)
		}
	}
}

func removeOld(path string, info fs.FileInfo) {
	if time.Since(info.ModTime()).Abs() < inUseFor {
		return
	}
	// A launch's folder holds its socket and nothing else.
	if socket, err := os.Lstat(filepath.Join(path, "s")); info.IsDir() && err == nil && socket.Mode().Type() == fs.ModeSocket {
		_ = os.Remove(filepath.Join(path, "s"))
	}
	_ = os.Remove(path)
}

// removeLock does as a writer does: it removes the file only while it holds the lock of that very file.
func removeLock(path string) {
	lock := flock.New(path, flock.SetFlag(os.O_RDONLY|syscall.O_NONBLOCK))
	defer lock.Close()
	if free, _ := lock.TryLock(); !free {
		return
	}
	held, _ := lock.Stat()
	if named, err := os.Stat(path); err == nil && os.SameFile(held, named) {
		_ = os.Remove(path)
	}
}
