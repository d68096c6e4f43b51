package tray

import "context"

// awaitHost has nothing to wait for: the library adds the icon again whenever the taskbar starts.
func awaitHost(context.Context, Actions) bool { return true }
