// Package logfile is a log that cannot grow without bound.
package logfile

import (
	"os"
	"path/filepath"
	"syscall"
)

// sizeLimit applies to the log and to its one predecessor.
const sizeLimit = 512 << 10

// File appends to a path. It holds no descriptor between writes, which are rare.
type File string

func (f File) Write(line []byte) (int, error) {
	path := string(f)
	if info, err := os.Stat(path); err == nil && info.Size()+int64(len(line)) > sizeLimit {
		if err := os.Rename(path, path+".1"); err != nil {
			return 0, err
		}
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return 0, err
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_APPEND|syscall.O_NONBLOCK, 0o600)
	if err != nil {
		return 0, err
	}
	defer file.Close()
	return file.Write(line)
}
