package proc

// Input is whether anything on a terminal wants keys.
type Input int

const (
	// InputUnknown is for a system or a terminal that does not tell.
	InputUnknown Input = iota
	// InputUnwanted means that nothing reads the terminal.
	InputUnwanted
	// InputPossible means that a program has turned off echo or line editing. A menu does, and so does a build that only listens for a key.
	InputPossible
	// InputAwaited means that a program is blocked in a read.
	InputAwaited
)

// Terminals is a table that can ask a process's terminal. That of Windows cannot.
type Terminals interface {
	WantsInput(p Process) Input
}

// WantsInput tells whether anything on a process's terminal wants keys.
func WantsInput(t Table, p Process) Input {
	if terminals, ok := t.(Terminals); ok && p.TTY != "" {
		return terminals.WantsInput(p)
	}
	return InputUnknown
}

// InnerTerminals returns a process on each terminal that p's descendants have opened for their own children.
// Of a terminal within a terminal, as sudo makes, it returns the inner one.
func InnerTerminals(t Table, p Process) []Process {
	var found []Process
	for _, child := range Children(t, p.PID) {
		inner := InnerTerminals(t, child)
		if len(inner) == 0 && child.TTY != "" && child.TTY != p.TTY {
			inner = append(inner, child)
		}
		found = append(found, inner...)
	}
	return found
}
