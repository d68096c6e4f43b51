package claude

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"time"

	"perch/core/harness"
	"perch/core/sys/files"
)

const (
	documentLimit = 1 << 20
	// tornGrace is how long a file may be unreadable before that counts: writes are made in place.
	tornGrace = 2 * time.Second
)

var byteOrderMark = []byte("\uFEFF")

// document is the state of reading one of Claude Code's small JSON files.
type document struct {
	path string
	// understood is set once a read has succeeded; a later failure leaves that content standing.
	understood bool
	tried      bool
	err        error
	failedAt   time.Time
}

// due is true after a failure too, since what cures one, such as a freed descriptor, gives no event.
func (d *document) due() bool { return !d.tried || d.err != nil }

// load reads the file into content, which is left alone unless the file is whole.
func load[T interface{ complete() bool }](d *document, p *pass, content *T) {
	d.tried = true
	raw, err := files.Read(d.path, documentLimit)
	if errors.Is(err, fs.ErrNotExist) {
		d.understood, d.err = false, nil
		return
	}
	var fresh T
	if err == nil {
		if harness.Decode(bytes.TrimPrefix(raw, byteOrderMark), &fresh) != nil || !fresh.complete() {
			err = fmt.Errorf("%s is not in a form that perch knows", d.path)
		}
	}
	if err == nil {
		*content, d.understood = fresh, true
	} else if d.err == nil {
		d.failedAt = p.Now
		// A file that has been so for a while is not in the middle of a write.
		if info, statErr := os.Stat(d.path); statErr == nil && info.ModTime().Before(p.Now) {
			d.failedAt = info.ModTime()
		}
	}
	d.err = err
}

// trouble is the reason, once a failure to read has lasted.
func (d *document) trouble(p *pass) string {
	if d.err == nil || p.Within(tornGrace, d.failedAt) {
		return ""
	}
	return d.err.Error()
}
