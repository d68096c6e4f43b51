//go:build !darwin || cgo

package tray

import (
	"log/slog"
	"runtime"
	"strconv"

	"fyne.io/systray"

	"perch/assets"
	"perch/core/agent"
	"perch/core/sys/text"
)

// withoutBusPanic calls into systray 1.12.2 where it panics if the session bus has gone.
func withoutBusPanic(call func()) {
	defer func() {
		if cause := recover(); cause != nil {
			slog.Warn("cannot set the icon", "error", cause)
		}
	}()
	call()
}

type system struct {
	// onGNOME is set where GNOME Shell draws the menu.
	onGNOME bool
}

func (system) setIcon(icon assets.Icon) {
	switch runtime.GOOS {
	case "darwin":
		systray.SetTemplateIcon(icon.Template(), nil)
		title := ""
		if icon.Count > 0 {
			title = strconv.Itoa(icon.Count)
		}
		systray.SetTitle(title)
	case "windows":
		systray.SetIcon(icon.ICO())
	default:
		withoutBusPanic(func() { systray.SetIcon(icon.PNG()) })
	}
}

// Windows has room for 127 characters, and does not end a longer tooltip.
func (system) setTooltip(tooltip string) { systray.SetTooltip(text.Fit(tooltip, 120)) }

func (system) addSeparator() { systray.AddSeparator() }

func (system) drawn() {}

func (system) disconnected() <-chan struct{} { return nil }

func (system) reconnect() {}

func (s system) add(parent item) item {
	if p, ok := parent.(*systemItem); ok {
		return &systemItem{native: p.native.AddSubMenuItem("", ""), onGNOME: s.onGNOME}
	}
	return &systemItem{native: systray.AddMenuItem("", ""), onGNOME: s.onGNOME}
}

func (s system) addTickable() item {
	return &systemItem{native: systray.AddMenuItemCheckbox("", "", false), onGNOME: s.onGNOME}
}

type systemItem struct {
	native  *systray.MenuItem
	label   string
	mark    agent.State
	onGNOME bool
}

func (i *systemItem) setText(label string, mark agent.State) {
	if runtime.GOOS == "windows" {
		label = glyph(mark) + label
	} else if mark != i.mark {
		i.native.SetIcon(assets.Mark(mark))
	}
	switch {
	case label == i.label:
	case i.onGNOME:
		i.native.SetTitle(escapeForGNOME(label))
	default:
		i.native.SetTitle(escape(runtime.GOOS, label))
	}
	i.label = label
	i.mark = mark
}

func (i *systemItem) setEnabled(enabled bool) {
	if enabled {
		i.native.Enable()
	} else {
		i.native.Disable()
	}
}

func (i *systemItem) setVisible(visible bool) {
	if visible {
		i.native.Show()
	} else {
		i.native.Hide()
	}
}

func (i *systemItem) setTicked(ticked bool) {
	if ticked {
		i.native.Check()
	} else {
		i.native.Uncheck()
	}
}

func (i *systemItem) clicked() <-chan struct{} { return i.native.ClickedCh }

// glyph stands in for a state's picture on Windows, where systray 1.12.2 leaks a bitmap for each one set.
func glyph(mark agent.State) string {
	switch mark {
	case agent.Waiting:
		return "◆  "
	case agent.Failed:
		return "✕  "
	case agent.Done:
		return "✓  "
	case agent.Working:
		return "▸  "
	case agent.Idle:
		return "○  "
	case agent.Unknown:
		return "?  "
	case agent.Stopped, agent.Lost:
		return "▪  "
	default:
		return ""
	}
}
