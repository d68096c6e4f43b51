//go:build cgo

package tray

import (
	"context"

	"github.com/ebitengine/purego/objc"
)

// show has nothing to wait for. It keeps perch out of the Dock and the app switcher, bundled or not.
func show(_ context.Context, _ Actions, serve func(surface)) {
	const activationPolicyAccessory = 1
	app := objc.ID(objc.GetClass("NSApplication")).Send(objc.RegisterName("sharedApplication"))
	app.Send(objc.RegisterName("setActivationPolicy:"), activationPolicyAccessory)
	runEventLoop(serve)
}
