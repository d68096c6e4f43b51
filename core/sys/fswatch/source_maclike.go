//go:build maclike

package fswatch

import (
	"encoding/binary"
	"os"

	"golang.org/x/sys/unix"
)

const limitCure = "raise the limit on open files"

const (
	eventsGone    = unix.IN_DELETE_SELF | unix.IN_MOVE_SELF | unix.IN_ATTRIB
	eventsEntries = unix.IN_CREATE | unix.IN_DELETE | unix.IN_MOVE
)

// vnodes gives inotify the manners of kqueue, for the stories: a folder says only that entries came or went, and a file speaks for itself.
type vnodes struct {
	descriptors
	fd     int
	events *os.File
}

func openSource(w *Watcher) (source, error) {
	fd, err := unix.InotifyInit1(unix.IN_CLOEXEC | unix.IN_NONBLOCK)
	if err != nil {
		return nil, err
	}
	v := &vnodes{fd: fd, events: os.NewFile(uintptr(fd), "inotify")}
	release := func(wd int) { _, _ = unix.InotifyRmWatch(fd, uint32(wd)) }
	v.descriptors = descriptors{watcher: w, open: v.watch, release: release, budget: 4096}
	go v.listen()
	return v, nil
}

func (v *vnodes) watch(path string) (wd int, isFolder bool, err error) {
	info, err := os.Stat(path)
	if err != nil {
		return 0, false, err
	}
	mask := uint32(eventsGone | unix.IN_MODIFY)
	if info.IsDir() {
		mask = eventsGone&^unix.IN_ATTRIB | eventsEntries
	}
	wd, err = unix.InotifyAddWatch(v.fd, path, mask)
	return wd, info.IsDir(), err
}

func (v *vnodes) listen() {
	buffer := make([]byte, 64<<10)
	for {
		n, err := v.events.Read(buffer)
		if err != nil {
			return
		}
		for rest := buffer[:n]; len(rest) > 0; {
			var event unix.InotifyEvent
			size, _ := binary.Decode(rest, binary.NativeEndian, &event) // the kernel gives whole events
			rest = rest[size+int(event.Len):]
			if event.Mask&unix.IN_IGNORED == 0 {
				v.heard(int(event.Wd), event.Mask&eventsGone != 0)
			}
		}
	}
}

func (v *vnodes) close() {
	v.descriptors.close()
	_ = v.events.Close()
}
