package notify

import (
	"github.com/ebitengine/purego/objc"

	"perch/core/cocoa"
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
		return cocoa.Send(cocoa.Class("UNNotificationAction"), "actionWithIdentifier:title:options:", nsString(name), nsString(title), needsUnlockedScreen)
	}
	category := func(name string, actions objc.ID) objc.ID {
		return cocoa.Send(cocoa.Class("UNNotificationCategory"), "categoryWithIdentifier:actions:intentIdentifiers:options:",
			nsString(name), actions, cocoa.Send(cocoa.Class("NSArray"), "array"), uint(0))
	}
	deny := action("deny", "Deny")
	both := cocoa.Send(cocoa.Send(cocoa.Class("NSArray"), "arrayWithObject:", action("allow", "Allow once")), "arrayByAddingObject:", deny)
	categories := cocoa.Send(cocoa.Class("NSSet"), "setWithObject:", category(allowOrDenyCategory, both))
	cocoa.Send(centre, "setNotificationCategories:", cocoa.Send(categories, "setByAddingObject:", category(denyCategory, cocoa.Send(cocoa.Class("NSArray"), "arrayWithObject:", deny))))
}

func addButtons(content objc.ID, a alert) {
	buttons := a.buttons()
	if len(buttons) == 0 {
		return
	}
	category := denyCategory
	if buttons[0].allows {
		category = allowOrDenyCategory
	}
	cocoa.Send(content, "setCategoryIdentifier:", nsString(category))
	cocoa.Send(content, "setUserInfo:", cocoa.Send(cocoa.Class("NSDictionary"), "dictionaryWithObject:forKey:", nsString(a.token()), nsString(tokenKey)))
}

// actionOf returns a response's action as a button names it.
func actionOf(response objc.ID) string {
	content := cocoa.Send(cocoa.Send(cocoa.Send(response, "notification"), "request"), "content")
	token := cocoa.Send(cocoa.Send(content, "userInfo"), "objectForKey:", nsString(tokenKey))
	if token == 0 {
		return ""
	}
	return goString(cocoa.Send(response, "actionIdentifier")) + "-" + goString(token)
}
