package files

import (
	"errors"
	"io/fs"
	"os"
	"time"

	"golang.org/x/sys/windows"
)

// openForReading lets the file's owner remove or rename it meanwhile, which os.Open does not.
func openForReading(path string) (*os.File, error) {
	const shareAll = windows.FILE_SHARE_READ | windows.FILE_SHARE_WRITE | windows.FILE_SHARE_DELETE
	name, err := windows.UTF16PtrFromString(path)
	var handle windows.Handle
	if err == nil {
		err = patiently(50*time.Millisecond, func() (err error) {
			handle, err = windows.CreateFile(name, windows.GENERIC_READ, shareAll, nil, windows.OPEN_EXISTING, windows.FILE_FLAG_BACKUP_SEMANTICS, 0)
			return err
		})
	}
	// Only Go's own open gets round the old limit on a path's length, which a transcript can pass.
	if errors.Is(err, windows.ERROR_PATH_NOT_FOUND) || errors.Is(err, windows.ERROR_FILENAME_EXCED_RANGE) {
		return os.Open(path)
	}
	if err != nil {
		return nil, &fs.PathError{Op: "open", Path: path, Err: err}
	}
	return os.NewFile(uintptr(handle), path), nil
}

func rename(from, to string) error {
	return patiently(2*time.Second, func() error { return os.Rename(from, to) })
}

// patiently outlasts another program's hold on a file: a reader's, a virus scanner's, or that of a rename under way.
func patiently(limit time.Duration, try func() error) error {
	for deadline := time.Now().Add(limit); ; time.Sleep(5 * time.Millisecond) {
		err := try()
		if held := errors.Is(err, windows.ERROR_ACCESS_DENIED) || errors.Is(err, windows.ERROR_SHARING_VIOLATION); !held || time.Now().After(deadline) {
			return err
		}
	}
}
