package notify

import (
	"context"
	"errors"
	"os"
	"slices"
	"sync"
	"time"
	"unsafe"

	"github.com/ebitengine/purego"
	"github.com/ebitengine/purego/objc"
	"github.com/gen2brain/beeep"

	"perch/assets"
	"perch/core/agent"
	"perch/core/sys/macos"
)

var (
	_ sender = (*centre)(nil)
	_ sender = banner{}
)

func newSender(_ context.Context, options Options) sender {
	var senders []sender
	if c, ok := openCentre(options); ok {
		senders = append(senders, c)
	}
	if self, err := os.Executable(); err == nil {
		senders = append(senders, terminalNotifier{runner: options.Runner, self: self})
	}
	return newChain(append(senders, banner{})...)
}

// banner is the last resort: it reports no click, and can be neither replaced nor withdrawn.
type banner struct{}

func (banner) show(_ context.Context, p post) error {
	switch {
	case !p.news:
		return nil
	case p.sound:
		return beeep.Alert(p.title, p.body, assets.App())
	default:
		return beeep.Notify(p.title, p.body, assets.App())
	}
}

func (banner) withdraw(context.Context, tag) error { return nil }

// Values from the UserNotifications framework.
const (
	authorizeSoundAndAlert   uint = 1<<1 | 1<<2
	presentSoundListBanner   uint = 1<<1 | 1<<3 | 1<<4
	presentList              uint = 1 << 3
	interruptionLevelPassive uint = 0

	defaultActionIdentifier = "com.apple.UNNotificationDefaultActionIdentifier"
)

var errNotAllowed = errors.New("notifications are not allowed; turn them on for perch in System Settings")

// centre is UNUserNotificationCenter.
type centre struct {
	id     objc.ID
	open   func(agent.ID)
	decide func(agent.Ask, bool)

	mu   sync.Mutex
	live map[tag]post
}

// openCentre fails outside an app bundle, where asking for the centre would end the process.
func openCentre(options Options) (*centre, bool) {
	const framework = "/System/Library/Frameworks/UserNotifications.framework/UserNotifications"
	if _, err := purego.Dlopen(framework, purego.RTLD_GLOBAL|purego.RTLD_LAZY); err != nil {
		return nil, false
	}
	defer macos.Pool()()
	if macos.Send(macos.Send(macos.Class("NSBundle"), "mainBundle"), "bundleIdentifier") == 0 {
		return nil, false
	}
	c := &centre{open: options.Open, decide: options.Decide, live: map[tag]post{}}
	delegate, err := objc.RegisterClass("PerchNotificationDelegate", objc.GetClass("NSObject"), nil, nil, []objc.MethodDef{
		{Cmd: objc.RegisterName("userNotificationCenter:didReceiveNotificationResponse:withCompletionHandler:"), Fn: c.didReceive},
		{Cmd: objc.RegisterName("userNotificationCenter:willPresentNotification:withCompletionHandler:"), Fn: c.willPresent},
	})
	if err != nil {
		return nil, false
	}
	c.id = macos.Send(macos.Class("UNUserNotificationCenter"), "currentNotificationCenter")
	// The centre holds its delegate weakly, so this one is never released.
	macos.Send(c.id, "setDelegate:", macos.Send(objc.ID(delegate), "new"))
	declareButtons(c.id)
	// Whatever a crashed perch left behind is out of date.
	macos.Send(c.id, "removeAllDeliveredNotifications")
	c.allowed()
	return c, true
}

// allowed asks the person the first time, and afterwards reports their setting at once.
func (c *centre) allowed() bool {
	answer := make(chan bool, 1)
	block := objc.NewBlock(func(_ objc.Block, granted bool, _ objc.ID) { answer <- granted })
	defer block.Release()
	macos.Send(c.id, "requestAuthorizationWithOptions:completionHandler:", authorizeSoundAndAlert, block)
	select {
	case granted := <-answer:
		return granted
	case <-time.After(time.Second):
		return false
	}
}

func (c *centre) show(_ context.Context, p post) error {
	defer macos.Pool()()
	if !c.allowed() {
		return errNotAllowed
	}
	c.mu.Lock()
	_, showing := c.live[p.tag]
	if showing || p.news {
		c.live[p.tag] = p
	}
	c.mu.Unlock()
	if !showing && !p.news {
		return nil
	}

	content := macos.Send(macos.Send(macos.Class("UNMutableNotificationContent"), "new"), "autorelease")
	macos.Send(content, "setTitle:", nsString(p.title))
	macos.Send(content, "setBody:", nsString(p.body))
	addButtons(content, p.alert)
	if p.sound {
		macos.Send(content, "setSound:", macos.Send(macos.Class("UNNotificationSound"), "defaultSound"))
	}
	if !p.news && objc.Send[bool](content, objc.RegisterName("respondsToSelector:"), objc.RegisterName("setInterruptionLevel:")) {
		macos.Send(content, "setInterruptionLevel:", interruptionLevelPassive)
	}
	request := macos.Send(macos.Class("UNNotificationRequest"), "requestWithIdentifier:content:trigger:", nsString(string(p.tag)), content, objc.ID(0))
	macos.Send(c.id, "addNotificationRequest:withCompletionHandler:", request, objc.ID(0))
	return nil
}

func (c *centre) withdraw(_ context.Context, t tag) error {
	defer macos.Pool()()
	c.take(t)
	identifiers := macos.Send(macos.Class("NSArray"), "arrayWithObject:", nsString(string(t)))
	macos.Send(c.id, "removePendingNotificationRequestsWithIdentifiers:", identifiers)
	macos.Send(c.id, "removeDeliveredNotificationsWithIdentifiers:", identifiers)
	return nil
}

func (c *centre) take(t tag) post {
	c.mu.Lock()
	defer c.mu.Unlock()
	p := c.live[t]
	delete(c.live, t)
	return p
}

func (c *centre) didReceive(_ objc.ID, _ objc.SEL, _, response objc.ID, done unsafe.Pointer) {
	p := c.take(tagOf(macos.Send(response, "notification")))
	if p.opens != "" && goString(macos.Send(response, "actionIdentifier")) == defaultActionIdentifier {
		p.click(c.open)
	}
	p.press(actionOf(response), c.decide)
	callBlock(done, 0)
}

// willPresent lets a banner show while perch is the active app, which a click on an earlier one makes it.
func (c *centre) willPresent(_ objc.ID, _ objc.SEL, _, notification objc.ID, done unsafe.Pointer) {
	t := tagOf(notification)
	c.mu.Lock()
	news := c.live[t].news
	c.mu.Unlock()
	if news {
		callBlock(done, presentSoundListBanner)
	} else {
		callBlock(done, presentList)
	}
}

func tagOf(notification objc.ID) tag {
	return tag(goString(macos.Send(macos.Send(notification, "request"), "identifier")))
}

// callBlock calls a block of the system's, which the Invoke of purego 0.10 cannot: it knows only blocks made in Go.
func callBlock(block unsafe.Pointer, argument uint) {
	type layout struct {
		_      uintptr
		_, _   int32
		invoke uintptr
	}
	purego.SyscallN((*layout)(block).invoke, uintptr(block), uintptr(argument))
}

func nsString(s string) objc.ID {
	return macos.Send(macos.Class("NSString"), "stringWithUTF8String:", s)
}

func goString(s objc.ID) string { return objc.Send[string](s, objc.RegisterName("UTF8String")) }

// The system wants each set of buttons declared ahead, under fixed names. So the wait that they answer is sent beside them.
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
