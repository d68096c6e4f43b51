//go:build !darwin && !windows

package notify

import (
	"bytes"
	"image"
	"image/png"
	"strings"

	"github.com/godbus/dbus/v5"

	"perch/assets"
)

// Values from the Desktop Notifications specification.
const (
	defaultAction = "default"

	urgencyLow    byte = 0
	urgencyNormal byte = 1

	expireNever     int32 = 0
	expireByDefault int32 = -1
)

// pixmap is the layout of the image-data hint.
type pixmap struct {
	Width, Height, Stride   int32
	HasAlpha                bool
	BitsPerSample, Channels int32
	Pixels                  []byte
}

// notifyArguments is the body of a Notify call. Urgency is never critical, which would override do-not-disturb.
func notifyArguments(p post, replaces uint32, markup, buttons bool) []any {
	body := p.body
	if markup {
		body = strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;").Replace(body)
	}
	var actions []string
	if p.opens != "" {
		actions = []string{defaultAction, "Open"}
	}
	if buttons {
		for _, b := range p.buttons() {
			actions = append(actions, b.action, b.label)
		}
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
	if icon, ok := appPixmap(); ok {
		hints["image-data"] = dbus.MakeVariant(icon)
	}
	expiry := expireByDefault
	if p.lasting() {
		expiry = expireNever
	}
	return []any{"perch", replaces, "", p.title, body, actions, hints, expiry}
}

// appPixmap travels with each notification, since perch may be installed in no icon theme.
func appPixmap() (pixmap, bool) {
	decoded, _ := png.Decode(bytes.NewReader(assets.App()))
	icon, ok := decoded.(*image.NRGBA)
	if !ok {
		return pixmap{}, false
	}
	side := int32(icon.Rect.Dx()) //nolint:gosec // a small square of our own
	return pixmap{Width: side, Height: side, Stride: 4 * side, HasAlpha: true, BitsPerSample: 8, Channels: 4, Pixels: icon.Pix}, true
}
