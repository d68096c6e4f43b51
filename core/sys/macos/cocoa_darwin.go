package macos

import (
	"runtime"

	"github.com/ebitengine/purego/objc"
)

// Send sends a message whose answer is an object, or is not used.
func Send(to objc.ID, selector string, args ...any) objc.ID {
	return to.Send(objc.RegisterName(selector), args...)
}

// Class returns the class of that name, as something to send to.
func Class(name string) objc.ID { return objc.ID(objc.GetClass(name)) }

// Pool opens an autorelease pool, which belongs to one thread, and returns what drains it.
func Pool() (drain func()) {
	runtime.LockOSThread()
	p := Send(Class("NSAutoreleasePool"), "new")
	return func() {
		Send(p, "drain")
		runtime.UnlockOSThread()
	}
}
