// Evaluated in GNOME Shell 43. It gives a test a pointer and a keyboard, and eyes.
const { Clutter, Gio, GLib } = imports.gi;
const seat = Clutter.get_default_backend().get_default_seat();
const pointer = seat.create_virtual_device(Clutter.InputDeviceType.POINTER_DEVICE);
const keyboard = seat.create_virtual_device(Clutter.InputDeviceType.KEYBOARD_DEVICE);
const now = () => GLib.get_monotonic_time();
const below = actor => [actor, ...actor.get_children().filter(child => child.mapped).flatMap(below)];
// A menu takes no click while it slides in.
const moving = actor => actor && (['opacity', 'y', 'translation-y'].some(name => actor.get_transition(name)) || moving(actor.get_parent()));
const labels = () => below(Main.uiGroup).filter(actor => actor instanceof imports.gi.St.Label);

// As from version 46, a token goes ahead of each click. The shell takes the service's name, since its proxy passes no token on.
const daemon = Main.notificationDaemon._fdoNotificationDaemon;
const emitActionInvoked = daemon._emitActionInvoked.bind(daemon);
daemon._emitActionInvoked = (id, action) => {
    const app = Gio.AppInfo.create_from_commandline('true', 'perch', Gio.AppInfoCreateFlags.SUPPORTS_STARTUP_NOTIFICATION);
    const token = global.create_app_launch_context(0, -1).get_startup_notify_id(app, []);
    Gio.DBus.session.emit_signal(null, '/org/freedesktop/Notifications', 'org.freedesktop.Notifications', 'ActivationToken',
        new GLib.Variant('(us)', [id, token]));
    emitActionInvoked(id, action);
};
const notify = daemon.NotifyAsync.bind(daemon);
daemon.NotifyAsync = (call, invocation) => {
    call[6]['sender-pid'] = new GLib.Variant('u', 1); // the proxy would add it
    notify(call, invocation);
};
Gio.DBus.session.own_name('org.freedesktop.Notifications', Gio.BusNameOwnerFlags.NONE, null, null);

globalThis.rig = {
    banners: [],
    texts: () => labels().map(label => label.clutter_text.text),
    label: text => labels().find(label => label.clutter_text.text.includes(text)),
    icon: () => Object.entries(Main.panel.statusArea).find(([name]) => name.startsWith('appindicator'))?.[1],
    listed: () => Main.messageTray.getSources().flatMap(source => source.notifications).map(n => n.title),
    // pointAt reports whether the pointer has arrived on an actor.
    pointAt(actor) {
        if (!actor?.mapped || !actor.has_allocation() || moving(actor))
            return false;
        const [x, y] = actor.get_transformed_position().map((start, i) => start + actor.get_transformed_size()[i] / 2);
        pointer.notify_absolute_motion(now(), x, y);
        const [atX, atY] = global.get_pointer();
        return Math.hypot(atX - x, atY - y) < 2;
    },
    click() {
        pointer.notify_button(now(), Clutter.BUTTON_PRIMARY, Clutter.ButtonState.PRESSED);
        pointer.notify_button(now(), Clutter.BUTTON_PRIMARY, Clutter.ButtonState.RELEASED);
    },
    press(key) {
        keyboard.notify_keyval(now(), Clutter[`KEY_${key}`], Clutter.KeyState.PRESSED);
        keyboard.notify_keyval(now(), Clutter[`KEY_${key}`], Clutter.KeyState.RELEASED);
    },
};
Main.messageTray.connect('source-added', (_, source) => source.connect('notification-show', (__, n) => rig.banners.push(n.title)));
Main.overview.hide();
