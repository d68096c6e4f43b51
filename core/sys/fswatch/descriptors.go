package fswatch

import (
	"sync"
	"syscall"
)

// descriptors is the bookkeeping of a source that needs an open file for each path, as kqueue does.
// It opens the paths that it is given and no others: a watched folder may hold keys.
type descriptors struct {
	watcher *Watcher
	open    func(path string) (fd int, isFolder bool, err error)
	release func(fd int)
	// budget is how many may be open. Paths past it are polled.
	budget int

	mu     sync.Mutex
	byPath map[string]int
	byFD   map[int]opened
}

type opened struct {
	path     string
	isFolder bool
}

func (d *descriptors) add(path string) error {
	// The lock is held from before the open, so that no event finds its descriptor unknown.
	d.mu.Lock()
	defer d.mu.Unlock()
	fd, isFolder, err := d.open(path)
	if err != nil {
		return err
	}
	if len(d.byPath) >= d.budget {
		d.release(fd)
		return syscall.EMFILE
	}
	if d.byPath == nil {
		d.byPath = map[string]int{}
		d.byFD = map[int]opened{}
	}
	d.byPath[path] = fd
	d.byFD[fd] = opened{path, isFolder}
	return nil
}

func (d *descriptors) remove(path string) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if fd, ok := d.byPath[path]; ok {
		delete(d.byPath, path)
		delete(d.byFD, fd)
		d.release(fd)
	}
}

func (d *descriptors) close() {
	d.mu.Lock()
	defer d.mu.Unlock()
	for fd := range d.byFD {
		d.release(fd)
	}
	clear(d.byPath)
	clear(d.byFD)
}

// heard passes on an event. Gone means that the file was removed, renamed or replaced.
func (d *descriptors) heard(fd int, gone bool) {
	d.mu.Lock()
	file, ok := d.byFD[fd]
	d.mu.Unlock()
	switch {
	case !ok:
	case file.isFolder && !gone:
		d.watcher.reportEntries(file.path)
	default:
		d.watcher.report(file.path, gone)
	}
}
