//go:build cgo

package tray

import (
	"context"

	"github.com/ebitengine/purego/objc"
)

// awaitHost has nothing to wait for. It keeps perch out of the Dock and the app switcher, bundled or not.
func awaitHost(context.Context, Actions) bool {
	const activationPolicyAccessory = 1
	app := objc.ID(objc.GetClass("NSApplication")).Send(objc.RegisterName("sharedApplication"))
	app.Send(objc.RegisterName("setActivationPolicy:"), activationPolicyAccessory)
	return true
}
