package notify

import (
	"slices"

	"github.com/ebitengine/purego/objc"

	"perch/core/agent"
	"perch/core/sys/macos"
)

// The system wants each set of buttons declared ahead, under fixed names. So the wait that they answer travels beside them.
const (
	allowOrDenyCategory = "allow-or-deny"
	denyCategory        = "deny"
	tokenKey            = "token"

	needsUnlockedScreen uint = 1 << 0
)

func declareButtons(centre objc.ID) {
	action := func(name, title string) objc.ID {
		return macos.Send(macos.Class("UNNotificationAction"), "actionWithIdentifier:title:options:", nsString(name), nsString(title), needsUnlockedScreen)
	}
	category := func(name string, actions objc.ID) objc.ID {
		return macos.Send(macos.Class("UNNotificationCategory"), "categoryWithIdentifier:actions:intentIdentifiers:options:",
			nsString(name), actions, macos.Send(macos.Class("NSArray"), "array"), uint(0))
	}
	array := func(actions ...objc.ID) objc.ID {
		all := macos.Send(macos.Class("NSArray"), "array")
		for _, a := range actions {
			all = macos.Send(all, "arrayByAddingObject:", a)
		}
		return all
	}
	later, deny, allow := action(laterAction, "Later"), action("deny", "Deny"), action("allow", "Allow once")
	categories := array(category(denyCategory, array(later, deny)), category(allowOrDenyCategory, array(later, deny, allow)))
	macos.Send(centre, "setNotificationCategories:", macos.Send(macos.Class("NSSet"), "setWithArray:", categories))
}

func addButtons(content objc.ID, a alert) {
	if a.asks == (agent.Ask{}) {
		return
	}
	category := denyCategory
	if slices.ContainsFunc(a.buttons(), func(b button) bool { return b.allows }) {
		category = allowOrDenyCategory
	}
	macos.Send(content, "setCategoryIdentifier:", nsString(category))
	macos.Send(content, "setUserInfo:", macos.Send(macos.Class("NSDictionary"), "dictionaryWithObject:forKey:", nsString(a.token()), nsString(tokenKey)))
}

// actionOf returns a response's action as a button names it.
func actionOf(response objc.ID) string {
	content := macos.Send(macos.Send(macos.Send(response, "notification"), "request"), "content")
	token := macos.Send(macos.Send(content, "userInfo"), "objectForKey:", nsString(tokenKey))
	if token == 0 {
		return ""
	}
	return goString(macos.Send(response, "actionIdentifier")) + "-" + goString(token)
}
