package fswatch

import (
	"golang.org/x/sys/unix"

	"perch/core/sys/macos"
)

const limitCure = "raise the limit on open files (launchctl limit maxfiles)"

const (
	notesGone    = unix.NOTE_DELETE | unix.NOTE_RENAME | unix.NOTE_REVOKE
	notesWritten = unix.NOTE_WRITE | unix.NOTE_EXTEND
)

// vnodes uses kqueue directly, since fsnotify opens every entry of a watched folder.
type vnodes struct {
	descriptors
	queue *macos.Queue
}

func openSource(w *Watcher) (source, error) {
	var limit unix.Rlimit
	if err := unix.Getrlimit(unix.RLIMIT_NOFILE, &limit); err != nil {
		return nil, err
	}
	queue, err := macos.OpenQueue()
	if err != nil {
		return nil, err
	}
	v := &vnodes{queue: queue}
	// The other half is for sockets, child processes and reading.
	const most = 4096
	v.descriptors = descriptors{watcher: w, open: v.watch, release: func(fd int) { _ = unix.Close(fd) }, budget: int(min(limit.Cur/2, most))}
	go v.listen()
	return v, nil
}

func (v *vnodes) watch(path string) (fd int, isFolder bool, err error) {
	// O_EVTONLY does not keep a disk from being ejected.
	fd, err = unix.Open(path, unix.O_EVTONLY|unix.O_NONBLOCK|unix.O_CLOEXEC, 0)
	if err != nil {
		return 0, false, err
	}
	var info unix.Stat_t
	err = unix.Fstat(fd, &info)
	if err == nil {
		err = v.queue.Add(fd, unix.EVFILT_VNODE, notesGone|notesWritten)
	}
	if err != nil {
		_ = unix.Close(fd)
	}
	return fd, info.Mode&unix.S_IFMT == unix.S_IFDIR, err
}

func (v *vnodes) listen() {
	defer v.queue.Close()
	for {
		events, err := v.queue.Wait()
		if err != nil {
			return
		}
		for _, event := range events {
			v.heard(int(event.Ident), event.Fflags&notesGone != 0)
		}
	}
}

func (v *vnodes) close() {
	v.queue.Interrupt()
	v.descriptors.close()
}
