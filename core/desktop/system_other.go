//go:build darwin || windows

package desktop

// Graphical is always true here: windows need no variable.
func (Session) Graphical() bool { return true }

func (Session) running() bool { return true }
