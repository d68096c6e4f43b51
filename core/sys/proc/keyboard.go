package proc

import "slices"

// InForeground reports whether the process runs, in the group that owns its terminal.
func (p Process) InForeground() bool { return p.TTY != "" && !p.Suspended && p.Group == p.Foreground }

// Guest returns a process below p that reads p's terminal from within the same group, as an editor
// that p has started does. A table that cannot tell what a process reads finds none.
func Guest(t Table, p Process) (Process, bool) {
	inputs, ok := t.(interface{ input(pid int) string })
	if !ok {
		return Process{}, false
	}
	for _, child := range Children(t, p.PID) {
		if child.Group == p.Foreground && inputs.input(child.PID) == p.TTY && !justForked(t, p, child) {
			return child, true
		}
		if child.TTY != p.TTY {
			continue
		}
		if guest, found := Guest(t, child); found {
			return guest, true
		}
	}
	return Process{}, false
}

// justForked is true of a child between its fork and its exec, when it has its parent's files and arguments.
// Its name is that of the thread that made it, which in Copilot CLI 1.0.102 is not the process's. During the exec it has no arguments.
func justForked(t Table, parent, child Process) bool {
	if child.Name == parent.Name {
		return true
	}
	parentArgs, _ := t.Args(parent.PID)
	args, err := t.Args(child.PID)
	return err != nil || slices.Equal(args, parentArgs) || slices.Equal(args, []string{""})
}
