//go:build darwin || windows

package desktop

import "context"

// Graphical is always true here: windows need no variable.
func (Session) Graphical() bool { return true }

func (Session) running() bool { return true }

// loginPresence has nothing to add to what the window system says.
func loginPresence(context.Context) Presence { return Presence{} }
