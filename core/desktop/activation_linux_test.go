package desktop

import (
	"errors"
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/godbus/dbus/v5"

	"perch/core/agent"
	"perch/core/sys/proc"
	"perch/core/sys/proc/proctest"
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
		if err := survey.Confirm(t.Context(), e, raised); errors.Is(err, ErrUnchecked) != raised.TabChosen {
			t.Errorf("%s is confirmed with %v", c.emulator, err)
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

func TestNoWindowIsGuessedOnceATokenHasChosenTheTab(t *testing.T) {
	session := fakeService(t, "org.example.Terminal", ptyxisApp.path, "org.gtk.Actions", map[string]any{
		"List":     func() ([]string, *dbus.Error) { return nil, nil },
		"Activate": func(string, []dbus.Variant, map[string]dbus.Variant) *dbus.Error { return nil },
	})
	windows := deafBackend{{ID: "1", PID: os.Getpid()}, {ID: "2", PID: os.Getpid(), Active: true}}
	survey := (&Desktop{Procs: tabEnv{env: map[string]string{ptyxisApp.tabVariable: "5f0c-41"}}}).Survey()
	e := Emulator{Reach: Windowed, screen: &screen{session: session, System: System{Backend: windows}, windows: windows}}
	e.App.Name = "ptyxis"
	e.App.PID = os.Getpid()
	survey.KeepToken("click")
	raised, err := survey.Raise(t.Context(), e)
	if err != nil || raised.Window.ID != "" || !errors.Is(survey.Confirm(t.Context(), e, raised), ErrUnchecked) {
		t.Errorf("%+v, %v", raised, err)
	}
}

func TestAKonsoleTabThatHasLeftItsWindowIsNoMiss(t *testing.T) {
	session := fakeService(t, "org.kde.konsole", "/Windows/1", "org.kde.konsole.Window", map[string]any{
		"currentSession": func() (int32, *dbus.Error) { return 1, nil },
	})
	env := map[string]string{"KONSOLE_DBUS_SERVICE": "org.kde.konsole", "KONSOLE_DBUS_WINDOW": "/Windows/1", "KONSOLE_DBUS_SESSION": "/Sessions/2"}
	windows := deafBackend{{ID: "1", PID: 10}, {ID: "2", PID: 10, Active: true}}
	survey := (&Desktop{Procs: tabEnv{Table: &proctest.Table{}, env: env}}).Survey()
	e := Emulator{Reach: Windowed, screen: &screen{session: session, System: System{Backend: windows}, windows: windows}}
	e.App.Name = "konsole"
	e.App.PID = 10
	e.Tab.PID = 11
	for _, chosen := range []bool{false, true} {
		if err := survey.Confirm(t.Context(), e, Raised{Window: windows[1], TabChosen: chosen}); agent.Missed(err) != chosen {
			t.Errorf("chosen %v: %v", chosen, err)
		}
	}
}
