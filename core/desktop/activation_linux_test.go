package desktop

import (
	"errors"
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/godbus/dbus/v5"

	"perch/core/sys/proc"
)

// tabEnv is a process table that knows only the environment of a terminal.
type tabEnv struct {
	proc.Table
	env map[string]string
}

func (t tabEnv) Env(int, ...string) (map[string]string, error) { return t.env, nil }

func TestATokenIsHandedToTheEmulatorOnce(t *testing.T) {
	for _, c := range []struct {
		emulator, tabID, want string
	}{
		{"ptyxis", "5f0c-41", `focus-tab-by-uuid ["5f0c-41"] "click"`},
		{"ghostty", "0x00000000000000ff", `present-surface [@t 255] "click"`},
		{"ghostty", "", "a version after 1.3.1"},
	} {
		app := specOf(c.emulator).gtk
		calls := make(chan string, 2)
		session := fakeService(t, "org.example.Terminal", app.path, "org.gtk.Actions", map[string]any{
			"List": func() ([]string, *dbus.Error) { return nil, nil },
			"Activate": func(action string, parameters []dbus.Variant, data map[string]dbus.Variant) *dbus.Error {
				calls <- fmt.Sprint(action, " ", parameters, " ", data["activation-token"])
				return nil
			},
		})
		survey := (&Desktop{Procs: tabEnv{env: map[string]string{app.tabVariable: c.tabID}}}).Survey()
		e := Emulator{Reach: Windowless, screen: &screen{session: session, err: ErrNoWindowCalls}}
		e.App.Name = c.emulator
		e.App.PID = os.Getpid()

		survey.KeepToken("click")
		raised, err := survey.Raise(t.Context(), e)
		got := fmt.Sprint(err)
		if err == nil {
			got = <-calls
		}
		if !strings.Contains(got, c.want) || raised.TabChosen != (c.tabID != "") {
			t.Errorf("%s: %+v, %s", c.emulator, raised, got)
		}
		if _, err := survey.Raise(t.Context(), e); !errors.Is(err, errNoToken) || !errors.Is(err, ErrNoWindowCalls) {
			t.Errorf("%s, a second time: %v", c.emulator, err)
		}
	}
}

func TestABrokenWindowCallsIsNamedUnlessTheWindowCameUp(t *testing.T) {
	gnome := systemOf(fakeService(t, "org.gnome.Shell", "/org/gnome/Shell/Extensions/Windows", "org.gnome.Shell.Extensions.Windows", map[string]any{
		"List": func() (string, *dbus.Error) { return `[{"id":1,"focus":true},{"id":2}]`, nil },
		"Activate": func(uint32) *dbus.Error {
			return dbus.NewError("org.gnome.gjs.JSError.ReferenceError", []any{"w is not defined"})
		},
	})).Backend
	must(t, gnome.Raise(t.Context(), Window{ID: "1"}))
	if err := gnome.Raise(t.Context(), Window{ID: "2"}); err == nil || !strings.Contains(err.Error(), "this version of the Window Calls") {
		t.Error(err)
	}
}
