package login

import (
	"path/filepath"

	"github.com/ebitengine/purego/objc"

	"perch/core/sys/macos"
)

// New returns the item for a home folder and the folder that holds programs' settings.
func New(home, _ string) Item {
	return switchedItem{fileItem{filepath.Join(home, "Library", "LaunchAgents", label+".plist"), launchAgent{}}, offInLoginItems}
}

// offInLoginItems asks about a LaunchAgent's switch in System Settings. Before macOS 13 there is none, and the class is nil.
func offInLoginItems(path string) bool {
	const requiresApproval objc.ID = 2
	if macos.Load("ServiceManagement") != nil {
		return false
	}
	defer macos.Pool()()
	url := macos.Send(macos.Class("NSURL"), "fileURLWithPath:", macos.String(path))
	return macos.Send(macos.Class("SMAppService"), "statusForLegacyURL:", url) == requiresApproval
}
