package notify

import (
	"github.com/ebitengine/purego/objc"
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
		return send(class("UNNotificationAction"), "actionWithIdentifier:title:options:", nsString(name), nsString(title), needsUnlockedScreen)
	}
	category := func(name string, actions objc.ID) objc.ID {
		return send(class("UNNotificationCategory"), "categoryWithIdentifier:actions:intentIdentifiers:options:",
			nsString(name), actions, send(class("NSArray"), "array"), uint(0))
	}
	deny := action("deny", "Deny")
	both := send(send(class("NSArray"), "arrayWithObject:", action("allow", "Allow once")), "arrayByAddingObject:", deny)
	categories := send(class("NSSet"), "setWithObject:", category(allowOrDenyCategory, both))
	send(centre, "setNotificationCategories:", send(categories, "setByAddingObject:", category(denyCategory, send(class("NSArray"), "arrayWithObject:", deny))))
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
	send(content, "setCategoryIdentifier:", nsString(category))
	send(content, "setUserInfo:", send(class("NSDictionary"), "dictionaryWithObject:forKey:", nsString(a.token()), nsString(tokenKey)))
}

// actionOf returns a response's action as a button names it.
func actionOf(response objc.ID) string {
	content := send(send(send(response, "notification"), "request"), "content")
	token := send(send(content, "userInfo"), "objectForKey:", nsString(tokenKey))
	if token == 0 {
		return ""
	}
	return goString(send(response, "actionIdentifier")) + "-" + goString(token)
}
