//go:build !darwin && !windows

package notify

import (
	"os"
	"slices"
	"strings"

	"github.com/godbus/dbus/v5"

	"perch/assets"
	"perch/core/sys/files"
)

// Values from the Desktop Notifications specification.
const (
	defaultAction = "default"

	urgencyLow    byte = 0
	urgencyNormal byte = 1

	expireNever     int32 = 0
	expireByDefault int32 = -1
)

// notifyArguments is the body of a Notify call. Urgency is never critical, which would override do-not-disturb.
func notifyArguments(p post, replaces uint32, icon string, markup, buttons bool) []any {
	body := p.body
	if markup {
		body = strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;").Replace(body)
	}
	var actions []string
	if buttons {
		for _, b := range p.buttons() {
			actions = append(actions, b.action, b.label)
		}
	}
	// Some services draw the default action as a button too, and it must not be the first.
	if p.opens != "" {
		actions = slices.Insert(actions, min(len(actions), 2), defaultAction, "Open")
	}
	hints := map[string]dbus.Variant{
		"desktop-entry": dbus.MakeVariant("perch"),
		"urgency":       dbus.MakeVariant(urgencyNormal),
	}
	if p.kind == kindFinish {
		hints["urgency"] = dbus.MakeVariant(urgencyLow)
	}
	if p.sound {
		hints["sound-name"] = dbus.MakeVariant("message-new-instant")
	} else {
		hints["suppress-sound"] = dbus.MakeVariant(true)
	}
	if icon != "" {
		hints["image-path"] = dbus.MakeVariant(icon)
	}
	expiry := expireByDefault
	if p.lasting() {
		expiry = expireNever
	}
	return []any{"perch", replaces, "", p.title, body, actions, hints, expiry}
}

// iconAt returns the path once the icon is there, and else nothing. perch may be installed in no icon theme,
// and pixels in the message take the bus library ten milliseconds to encode.
func iconAt(path string) string {
	if _, err := os.Lstat(path); err != nil && (path == "" || files.Replace(path, assets.App(), 0o600) != nil) {
		return ""
	}
	return path
}
