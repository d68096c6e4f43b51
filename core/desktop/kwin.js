// Runs inside KWin, after a line that sets `request`. Plasma 6 says "window" where Plasma 5 says "client".
var plasma6 = typeof workspace.windowList === "function";
var windows = plasma6 ? workspace.windowList() : workspace.clientList();
var focus = plasma6 ? "activeWindow" : "activeClient";
var listed = [];

for (var i = 0; i < windows.length; i++) {
    var w = windows[i];
    if (String(w.internalId) === request.raise) {
        if (plasma6 && w.desktops.length > 0 && w.desktops.indexOf(workspace.currentDesktop) < 0) {
            workspace.currentDesktop = w.desktops[0];
        } else if (!plasma6 && w.desktop > 0) {
            workspace.currentDesktop = w.desktop;
        }
        w.minimized = false;
        workspace[focus] = w;
    }
}
for (var j = 0; j < windows.length; j++) {
    var each = windows[j];
    if (each.normalWindow) {
        listed.push({id: String(each.internalId), pid: each.pid, title: each.caption, active: each.active});
    }
}
callDBus(request.service, request.path, request.iface, "Windows", JSON.stringify(listed));
