package proc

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
		// Between its fork and its exec, a child has its parent's name and files.
		if child.Group == p.Foreground && child.Name != p.Name && inputs.input(child.PID) == p.TTY {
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
