// Package proc reads the process table. Only this user's processes give
// more than their place in the tree.
package proc

import (
	"errors"
	"time"
)

// ErrGone means that no such process runs. A zombie is gone.
var ErrGone = errors.New("the process has ended")

// Ref names one process for good, since a pid alone is recycled.
type Ref struct {
	PID int
	// Start is the system's start stamp, in its own unit.
	Start uint64
}

// Process is one entry of the table.
type Process struct {
	Ref
	Started time.Time
	// Name is the kernel's short name for it, such as "claude" or "tmux: server".
	Name   string
	Parent int
	Group  int
	// Session is the pid of the session's leader: in a terminal or a pane, its first process.
	Session int
	// TTY is the path of its controlling terminal, or empty. On Windows it names the console, and is no path.
	TTY string
	// Foreground is the process group that owns that terminal.
	Foreground int
	Suspended  bool
	// CPU is the processor time that it has used.
	CPU time.Duration
	// Mine is set for this user's processes.
	Mine bool
}

// Table is a process table: the system's, or a fake one in tests.
type Table interface {
	// Get returns any user's process, so that a walk can pass through sudo or login.
	Get(pid int) (Process, error)
	// List returns this user's processes. It reads the whole table, so it is no thing to poll.
	List() ([]Process, error)
	Args(pid int) ([]string, error)
	// Env returns those of the named variables that the process started with, and keeps no others.
	Env(pid int, names ...string) (map[string]string, error)
	Cwd(pid int) (string, error)
	// Exe returns a path that runs the process's own program, even after an upgrade replaced the file.
	Exe(pid int) (string, error)
	// Contained reports whether the process runs in a container, where its paths and pids are not ours.
	Contained(pid int) bool
}

// Find returns the very process that ref names.
func Find(t Table, ref Ref) (Process, error) {
	p, err := t.Get(ref.PID)
	if err != nil {
		return Process{}, err
	}
	if p.Start != ref.Start {
		return Process{}, ErrGone
	}
	return p, nil
}

// maxDepth ends a walk that recycled pids have turned into a loop.
const maxDepth = 64

// Ancestors returns p's parent, its parent, and so on.
func Ancestors(t Table, p Process) []Process {
	var line []Process
	for p.Parent > 0 && len(line) < maxDepth {
		parent, err := t.Get(p.Parent)
		if err != nil || parent.Start > p.Start {
			break
		}
		line = append(line, parent)
		p = parent
	}
	return line
}

// Holder returns the program on the other side of p's terminal: the emulator,
// multiplexer server or sshd that started the terminal's first process.
func Holder(t Table, p Process) (Process, bool) {
	if p.TTY == "" {
		return Process{}, false
	}
	leader, err := t.Get(p.Session)
	if err != nil {
		return Process{}, false
	}
	holder, err := t.Get(leader.Parent)
	return holder, err == nil
}
