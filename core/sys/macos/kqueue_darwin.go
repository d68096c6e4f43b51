package macos

import (
	"errors"
	"os"
	"sync"

	"golang.org/x/sys/unix"
)

// Queue is one kqueue. Its Wait takes a thread, since Go's poller refuses such a descriptor.
type Queue struct {
	fd int
	// mu keeps Interrupt from using a descriptor that has been closed, and perhaps reused.
	mu     sync.Mutex
	closed bool
}

// OpenQueue returns an empty queue. Child processes do not inherit it.
func OpenQueue() (*Queue, error) {
	fd, err := unix.Kqueue()
	if err != nil {
		return nil, err
	}
	unix.CloseOnExec(fd)
	q := &Queue{fd: fd}
	if err := q.Add(0, unix.EVFILT_USER, 0); err != nil {
		q.Close()
		return nil, err
	}
	return q, nil
}

func (q *Queue) change(event unix.Kevent_t) error {
	_, err := unix.Kevent(q.fd, []unix.Kevent_t{event}, nil, nil)
	return err
}

// Add asks for events about a descriptor or a pid, until that is closed or ends.
func (q *Queue) Add(subject int, filter int16, notes uint32) error {
	return q.change(unix.Kevent_t{Ident: uint64(subject), Filter: filter, Flags: unix.EV_ADD | unix.EV_CLEAR, Fflags: notes})
}

// Wait returns the next events, or os.ErrClosed after Interrupt.
func (q *Queue) Wait() ([]unix.Kevent_t, error) {
	events := make([]unix.Kevent_t, 16)
	n, err := unix.Kevent(q.fd, nil, events, nil)
	for errors.Is(err, unix.EINTR) {
		n, err = unix.Kevent(q.fd, nil, events, nil)
	}
	if err != nil {
		return nil, err
	}
	for _, event := range events[:n] {
		if event.Filter == unix.EVFILT_USER {
			return nil, os.ErrClosed
		}
	}
	return events[:n], nil
}

// Interrupt ends the present Wait, or the next.
func (q *Queue) Interrupt() {
	q.mu.Lock()
	defer q.mu.Unlock()
	if !q.closed {
		_ = q.change(unix.Kevent_t{Filter: unix.EVFILT_USER, Fflags: unix.NOTE_TRIGGER})
	}
}

// Close is for the goroutine that waits.
func (q *Queue) Close() {
	q.mu.Lock()
	defer q.mu.Unlock()
	q.closed = true
	_ = unix.Close(q.fd)
}
