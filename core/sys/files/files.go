// Package files reads other programs' files warily, writes our own whole, and says where ours are.
package files

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"
	"time"

	"github.com/gofrs/flock"
)

// Open opens a regular file for reading. A FIFO in its place is an error, not a hang.
func Open(path string) (*os.File, fs.FileInfo, error) {
	file, err := openForReading(path)
	if err != nil {
		return nil, nil, err
	}
	info, err := file.Stat()
	if err == nil && !info.Mode().IsRegular() {
		err = fmt.Errorf("%s is not a regular file", path)
	}
	if err != nil {
		return nil, nil, errors.Join(err, file.Close())
	}
	return file, info, nil
}

// Read returns a regular file of at most limit bytes.
func Read(path string, limit int64) ([]byte, error) {
	file, info, err := Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	if info.Size() > limit {
		return nil, fmt.Errorf("%s is over the limit of %d KB", path, limit>>10)
	}
	return io.ReadAll(io.LimitReader(file, limit))
}

// Write is os.WriteFile for a private file. A FIFO in its place is an error, not a hang.
func Write(path string, content []byte) error {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_TRUNC|syscall.O_NONBLOCK, 0o600)
	if err != nil {
		return err
	}
	_, err = file.Write(content)
	return errors.Join(err, file.Close())
}

// Replace leaves the file wholly old or wholly new, whenever the process dies.
// Callers that can race hold a lock: the temporary name is fixed, so that a crash leaves one at most.
func Replace(path string, content []byte, mode fs.FileMode) error {
	return replace(path, content, mode, (*os.File).Sync)
}

// ReplaceUnsynced is Replace without the wait for the disk, for a file that a power cut may take.
func ReplaceUnsynced(path string, content []byte, mode fs.FileMode) error {
	return replace(path, content, mode, func(*os.File) error { return nil })
}

func replace(path string, content []byte, mode fs.FileMode, sync func(*os.File) error) error {
	// People link their dotfiles, and a rename would replace the link.
	if target, err := filepath.EvalSymlinks(path); err == nil {
		path = target
	}
	temp, err := os.OpenFile(path+".tmp", os.O_WRONLY|os.O_CREATE|os.O_TRUNC|syscall.O_NONBLOCK, mode)
	if err != nil {
		return err
	}
	_, err = temp.Write(content)
	err = errors.Join(err, sync(temp), temp.Close())
	if err == nil {
		err = rename(temp.Name(), path)
	}
	if err != nil {
		_ = os.Remove(temp.Name())
	}
	return err
}

// Lock returns the lock of a file, which it makes when first taken. A FIFO in its place does not hang that.
func Lock(path string) *flock.Flock {
	return flock.New(path, flock.SetFlag(os.O_CREATE|os.O_RDONLY|syscall.O_NONBLOCK))
}

// Hold waits for the lock of a file that is there only while somebody holds it.
func Hold(ctx context.Context, path string) (release func(), err error) {
	for {
		lock := Lock(path)
		if _, err := lock.TryLockContext(ctx, 20*time.Millisecond); err != nil {
			return nil, err
		}
		// Each holder removes the file, and a lock on a removed one keeps nobody out.
		held, _ := lock.Stat()
		if named, err := os.Stat(path); err == nil && os.SameFile(held, named) {
			return func() {
				_ = os.Remove(path)
				_ = lock.Close()
			}, nil
		}
		_ = lock.Close()
	}
}
