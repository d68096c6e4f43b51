package desktop

import (
	"bufio"
	"context"
	"encoding/binary"
	"encoding/json"
	"errors"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/godbus/dbus/v5"

	"perch/core/sys/fuzztest"
	"perch/core/sys/run/runtest"
)

func shortTempDir(t *testing.T) string {
	dir, err := os.MkdirTemp("", "perch") // a socket's path holds 107 bytes
	must(t, err)
	t.Cleanup(func() { must(t, os.RemoveAll(dir)) })
	return dir
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func listen(t *testing.T, path string) net.Listener {
	must(t, os.MkdirAll(filepath.Dir(path), 0o700))
	listener, err := net.Listen("unix", path)
	must(t, err)
	t.Cleanup(func() { _ = listener.Close() })
	return listener
}

func fakeHyprland(t *testing.T, replies map[string]string) System {
	s := Session{"WAYLAND_DISPLAY": "wayland-1", "XDG_RUNTIME_DIR": shortTempDir(t), "HYPRLAND_INSTANCE_SIGNATURE": "abc"}
	listener := listen(t, s["XDG_RUNTIME_DIR"]+"/hypr/abc/.socket.sock")
	go func() {
		for {
			conn, err := listener.Accept()
			if err != nil {
				return
			}
			request := make([]byte, 1023)
			n, _ := conn.Read(request)
			reply, known := replies[string(request[:n])]
			if !known {
				reply = "unknown request"
			}
			_, _ = conn.Write([]byte(reply))
			_ = conn.Close()
		}
	}()
	return systemOf(s)
}

func TestHyprland(t *testing.T) {
	for _, dispatch := range []string{"/dispatch focuswindow address:0xa1", `/dispatch hl.dsp.focus({ window = "address:0xa1" })`} {
		system := fakeHyprland(t, map[string]string{
			"j/clients": `[{"address": "0xa1", "mapped": true, "pid": 7, "title": "one"}, {"address": "0xb2", "mapped": true, "pid": 8, "title": "two"},
				{"address": "0xc3", "mapped": false, "pid": -1, "title": ""}]`,
			"j/activewindow": `{"address": "0xb2"}`, "j/locked": "\n{\n\"locked\": true\n}\n", dispatch: "ok",
		})
		windows, err := system.Backend.Windows(t.Context())
		if want := []Window{{ID: "0xa1", PID: 7, Title: "one"}, {ID: "0xb2", PID: 8, Title: "two", Active: true}}; err != nil || !reflect.DeepEqual(windows, want) {
			t.Fatalf("%v, %v", windows, err)
		}
		must(t, system.Backend.Raise(t.Context(), windows[0]))
		if system.Backend.Raise(t.Context(), windows[1]) == nil || !system.Presence(t.Context()).Away() {
			t.Error("a refusal or the lock went unnoticed")
		}
	}
}

// fakeService starts a bus of the test's own, with one object on it.
func fakeService(t *testing.T, service, path, iface string, methods map[string]any) Session {
	if _, err := exec.LookPath("dbus-daemon"); err != nil || testing.Short() {
		t.Skip("needs dbus-daemon")
	}
	dir := shortTempDir(t)
	must(t, os.WriteFile(dir+"/conf", []byte(`<busconfig><listen>unix:path=`+dir+`/bus</listen>
		<policy context="default"><allow own="*"/><allow send_destination="*"/><allow receive_sender="*"/></policy></busconfig>`), 0o600))
	daemon := exec.CommandContext(t.Context(), "dbus-daemon", "--nofork", "--print-address", "--config-file", dir+"/conf")
	out, err := daemon.StdoutPipe()
	must(t, err)
	must(t, daemon.Start())
	t.Cleanup(func() { _ = daemon.Wait() })
	address, err := bufio.NewReader(out).ReadString('\n')
	must(t, err)
	conn, err := dbus.Connect(strings.TrimSpace(address), dbus.WithContext(t.Context()))
	must(t, err)
	must(t, conn.ExportMethodTable(methods, dbus.ObjectPath(path), iface))
	_, err = conn.RequestName(service, 0)
	must(t, err)
	return Session{"WAYLAND_DISPLAY": "wayland-0", "XDG_RUNTIME_DIR": dir, "XDG_CURRENT_DESKTOP": "ubuntu:GNOME"}
}

func TestWindowCalls(t *testing.T) {
	activated := make(chan uint32, 1)
	gnome := systemOf(fakeService(t, "org.gnome.Shell", "/org/gnome/Shell/Extensions/Windows", "org.gnome.Shell.Extensions.Windows", map[string]any{
		"List": func() (string, *dbus.Error) {
			return `[{"in_current_workspace":true,"wm_class":"kgx","title":null,"pid":7,"id":3205525109,"focus":true}]`, nil
		},
		"Activate": func(id uint32) *dbus.Error {
			activated <- id
			return nil
		},
	})).Backend
	windows, err := gnome.Windows(t.Context())
	if err != nil || !reflect.DeepEqual(windows, []Window{{ID: "3205525109", PID: 7, Active: true}}) {
		t.Fatalf("%v, %v", windows, err)
	}
	must(t, gnome.Raise(t.Context(), windows[0]))
	if id := <-activated; id != 3205525109 {
		t.Errorf("activated %d", id)
	}
}

func TestALockOrALongAbsenceIsAway(t *testing.T) {
	for _, want := range []bool{true, false} {
		lock := fakeService(t, "org.gnome.ScreenSaver", "/org/gnome/ScreenSaver", "org.gnome.ScreenSaver",
			map[string]any{"GetActive": func() (bool, *dbus.Error) { return want, nil }})
		idle := fakeService(t, "org.gnome.Mutter.IdleMonitor", "/org/gnome/Mutter/IdleMonitor/Core", "org.gnome.Mutter.IdleMonitor",
			map[string]any{"GetIdletime": func() (uint64, *dbus.Error) { return map[bool]uint64{true: 600_000, false: 20_000}[want], nil }})
		if systemOf(lock).Presence(t.Context()).Away() != want || systemOf(idle).Presence(t.Context()).Away() != want {
			t.Errorf("away is not %v", want)
		}
	}
}

func TestAKonsoleTabThatLeftItsWindowIsNotChosen(t *testing.T) {
	on := fakeService(t, "org.kde.konsole", "/Windows/1", "org.kde.konsole.Window", map[string]any{
		"setCurrentSession": func(int32) *dbus.Error { return nil },
		"sessionList":       func() ([]string, *dbus.Error) { return []string{"1", "2"}, nil },
	})
	tab := konsoleTab{on: on, service: "org.kde.konsole", window: "/Windows/1", session: "/Sessions/2"}
	must(t, tab.choose(t.Context()))
	tab.session = "/Sessions/5"
	if tab.choose(t.Context()) == nil {
		t.Error("no error")
	}
}

func TestAWindowSystemThatHangsIsGivenUpOn(t *testing.T) {
	socket := shortTempDir(t) + "/bus"
	listen(t, socket)
	s := Session{"XDG_RUNTIME_DIR": filepath.Dir(socket)}
	for _, backend := range []Backend{sway{socket}, hyprland{socket}, windowCalls{s}, kwin{s}} {
		ctx, cancel := context.WithTimeout(t.Context(), 20*time.Millisecond)
		if _, err := backend.Windows(ctx); err == nil || errors.Is(err, ErrNoWindowCalls) {
			t.Errorf("%T: %v", backend, err)
		}
		cancel()
	}
}

func TestTheBackendFollowsTheSession(t *testing.T) {
	dir := shortTempDir(t)
	listen(t, dir+"/sway-ipc.1000.7.sock")
	for want, s := range map[string]Session{
		"x11":         {"DISPLAY": ":0", "XDG_CURRENT_DESKTOP": "GNOME"},
		"windowCalls": {"WAYLAND_DISPLAY": "w", "XDG_CURRENT_DESKTOP": "GNOME", "HYPRLAND_INSTANCE_SIGNATURE": "old"},
		"kwin":        {"WAYLAND_DISPLAY": "w", "DISPLAY": ":0", "XDG_CURRENT_DESKTOP": "KDE"},
		"sway":        {"WAYLAND_DISPLAY": "w", "XDG_RUNTIME_DIR": dir, "SWAYSOCK": dir + "/old"},
	} {
		if got := reflect.TypeOf(systemOf(s).Backend).Name(); got != want {
			t.Errorf("%v: %s", s, got)
		}
	}
	if system := systemOf(Session{"WAYLAND_DISPLAY": "w", "XDG_RUNTIME_DIR": t.TempDir()}); system.Backend != nil || system.Lack == nil {
		t.Errorf("%+v", system)
	}
}

func TestTheCookieOfADisplay(t *testing.T) {
	entry := func(family uint16, host, number, cookie string) []byte {
		out := binary.BigEndian.AppendUint16(nil, family)
		for _, field := range []string{host, number, cookieScheme, cookie} {
			out = append(binary.BigEndian.AppendUint16(out, uint16(len(field))), field...)
		}
		return out
	}
	file := slices.Concat(entry(256, "old-name", "0", "renamed"), entry(256, "box", "0", "zero"), entry(256, "old-name", "1", "one"), entry(65535, "", "2", "two"))
	for number, want := range map[string]string{"0": "zero", "1": "one", "2": "two", "3": ""} {
		if got := findCookie(file, "box", number); string(got) != want {
			t.Errorf("display %s: %q", number, got)
		}
	}
	for cut := range file {
		if got := findCookie(file[:cut], "box", "2"); got != nil {
			t.Errorf("cut at %d: %q", cut, got)
		}
	}
}

func FuzzSwayTree(f *testing.F) {
	fuzztest.Seed(f, `{"id":1,"nodes":[{"id":2,"nodes":[{"id":5,"pid":40,"name":"api","focused":true}],"floating_nodes":[{"id":6,"pid":41,"name":null}]}]}`)
	f.Fuzz(func(t *testing.T, reply string) {
		var tree swayNode
		if json.Unmarshal([]byte(reply), &tree) != nil {
			return
		}
		for _, w := range tree.windows() {
			// The id goes into a command of sway's.
			if w.PID <= 0 || strings.Trim(w.ID, "-0123456789") != "" {
				t.Errorf("%+v", w)
			}
		}
	})
}

func FuzzXauthority(f *testing.F) {
	const entry = "\x01\x00\x00\x03box\x00\x010\x00\x12" + cookieScheme + "\x00\x100123456789abcdef"
	f.Add(entry, ":0.0")
	f.Add("\xff\xff\x00\x00\x00\x00\x00\x01x\x00\x00"+entry, "unix:../1")
	f.Fuzz(func(t *testing.T, authority, display string) {
		number, local := displayNumber(display)
		if local && strings.Trim(number, "0123456789") != "" {
			t.Errorf("%q is the display %q", display, number)
		}
		cookie := findCookie([]byte(authority), "box", number)
		if cookie != nil && !strings.Contains(authority, cookieScheme) || len(greeting(cookie))%4 != 0 {
			t.Errorf("greets with %q", greeting(cookie))
		}
		if got := findCookie([]byte(entry+authority), "box", "0"); string(got) != "0123456789abcdef" {
			t.Errorf("what follows an entry makes it %q", got)
		}
	})
}

func FuzzWezTermClients(f *testing.F) {
	fuzztest.Seed(f, `[{"focused_pane_id":null},{"focused_pane_id":3}]`, "[]", "no server")
	f.Fuzz(func(t *testing.T, reply string) {
		runner := runtest.New(t)
		runner.Expect("wezterm", "cli", "--no-auto-start", "list-clients", "--format", "json").Prints(reply)
		pane, err := weztermTab{runner: runner, program: "wezterm"}.front(t.Context())
		if (err == nil) == (pane == "") || !strings.Contains(reply, pane) {
			t.Errorf("pane %q, %v", pane, err)
		}
	})
}
