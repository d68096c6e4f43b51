package proc

import "slices"

// Children returns the processes that pid started and that still have it as their parent.
// A table with no quicker way is read whole.
func Children(t Table, pid int) []Process {
	if quick, ok := t.(interface{ children(int) ([]Process, bool) }); ok {
		if children, ok := quick.children(pid); ok {
			return children
		}
	}
	all, _ := t.List()
	return slices.DeleteFunc(all, func(p Process) bool { return p.Parent != pid })
}
