package proc

import (
	"slices"
)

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

// relayTable is a table that can tell how terminals are set.
type relayTable interface {
	// relays reports whether the outer one passes on every key as it comes, and has the size of the inner one.
	relays(outer, inner string) bool
}

// Wrappers returns the programs that show p's terminal whole in a terminal of their own, the innermost first: script, or a tool
// that completes commands. An emulator that was started from a shell leaves that shell's terminal as it is, and an editor keeps some lines of it.
func Wrappers(t Table, p Process) (wrappers []Process) {
	terminals, ok := t.(relayTable)
	for ok && len(wrappers) < maxDepth {
		holder, held := Holder(t, p)
		if !held || holder.TTY == p.TTY || !holder.InForeground() || !terminals.relays(holder.TTY, p.TTY) || holdsOthers(t, holder, p.TTY) {
			break
		}
		wrappers = append(wrappers, holder)
		p = holder
	}
	return wrappers
}

// holdsOthers reports whether a holder has a terminal besides that one, as a session manager does. Nothing then says which it shows.
func holdsOthers(t Table, holder Process, tty string) bool {
	return slices.ContainsFunc(Children(t, holder.PID), func(child Process) bool {
		return child.TTY != "" && child.TTY != holder.TTY && child.TTY != tty
	})
}

// childTable is a table that can list a process's children without reading every process.
type childTable interface {
	childPIDs(parent int) (pids []int, known bool)
}

// Children returns the processes that pid started and that still have it as their parent.
// A table with no quicker way is read whole.
func Children(t Table, pid int) []Process {
	if quick, ok := t.(childTable); ok {
		if pids, known := quick.childPIDs(pid); known {
			var children []Process
			for _, child := range pids {
				if p, err := t.Get(child); err == nil && p.Parent == pid {
					children = append(children, p)
				}
			}
			return children
		}
	}
	all, _ := t.List()
	return slices.DeleteFunc(all, func(p Process) bool { return p.Parent != pid })
}

// inputTable is a table that can tell what a process has as its standard input.
type inputTable interface{ input(pid int) string }

// ReadsTerminal reports whether p has its terminal as its input. Where the table cannot tell, the leader of a job is taken to.
func ReadsTerminal(t Table, p Process) bool {
	if inputs, ok := t.(inputTable); ok && p.TTY != "" {
		return inputs.input(p.PID) == p.TTY
	}
	return p.TTY != "" && p.Group == p.PID
}

// Guest returns a process below p that reads p's terminal from within the same group, as an editor
// that p has started does. A table that cannot tell what a process reads finds none.
func Guest(t Table, p Process) (Process, bool) {
	inputs, ok := t.(inputTable)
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
