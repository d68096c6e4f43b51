package macos

import (
	"errors"
	"sync"

	"github.com/ebitengine/purego"
)

var determinePermission = sync.OnceValues(func() (uintptr, error) {
	if err := errors.Join(Load("Foundation"), Load("CoreServices")); err != nil {
		return 0, err
	}
	return purego.Dlsym(purego.RTLD_DEFAULT, "AEDeterminePermissionToAutomateTarget")
})

// ConsentFor says whether perch may control an app. With ask, it puts an undecided question to the person, and blocks until they answer.
func ConsentFor(bundleID string, ask bool) Consent {
	const (
		anyEvent      = 0x2a2a2a2a // typeWildCard, '****'
		unimplemented = -4
	)
	determine, err := determinePermission()
	if err != nil {
		return unimplemented
	}
	defer Pool()()
	app := Send(Class("NSAppleEventDescriptor"), "descriptorWithBundleIdentifier:", String(bundleID))
	var askIfNeeded uintptr
	if ask {
		askIfNeeded = 1
	}
	status, _, _ := purego.SyscallN(determine, uintptr(Send(app, "aeDesc")), anyEvent, anyEvent, askIfNeeded)
	return Consent(int32(status))
}
