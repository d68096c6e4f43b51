package tray

import "context"

// show has nothing to wait for: the library adds the icon again whenever the taskbar starts.
func show(_ context.Context, _ Actions, serve func(surface)) { runEventLoop(serve) }
