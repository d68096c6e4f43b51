package desktop

import (
	"context"
	_ "embed"
	"errors"
	"regexp"
	"strings"

	"perch/core/sys/macos"
	"perch/core/sys/proc"
	"perch/core/sys/run"
)

var (
	//go:embed scripts/terminal.applescript
	terminalScript string
	//go:embed scripts/iterm2.applescript
	itermScript string
	//go:embed scripts/ghostty.applescript
	ghosttyScript string
)

var errNoSuchTab = errors.New("the emulator lists no such tab")

func (m *mac) tabOf(s *Survey, h Emulator) tab {
	scripted := func(app, source string) scriptedTab {
		return scriptedTab{mac: m, script: macos.Script{App: app, Source: source}, app: h.App.Ref, tty: h.Tab.TTY, siblings: len(s.Tabs(h.App))}
	}
	switch h.App.Name {
	case "Terminal":
		return scripted("Terminal", terminalScript)
	case "iTerm2":
		return scripted("iTerm2", itermScript)
	case "ghostty":
		return ghosttyTab{scripted("Ghostty", ghosttyScript)}
	case "Warp":
		// `open` would start whatever an address names.
		link := s.variables(h, "WARP_FOCUS_URL")["WARP_FOCUS_URL"]
		if known, _ := regexp.MatchString(`^warp[a-z]*://session/[\w-]+$`, link); known {
			return warpTab{runner: m.runner, link: link}
		}
	}
	return nil
}

// scriptedTab is a terminal that AppleScript finds by its tty.
type scriptedTab struct {
	*mac
	script   macos.Script
	app      proc.Ref
	tty      string
	siblings int
}

func (t scriptedTab) identity() tabIdentity { return tabIdentity{id: t.tty, group: t.script.App} }

func (t scriptedTab) choose(ctx context.Context) error { return t.show(ctx, t.tty) }

func (t scriptedTab) show(ctx context.Context, terminal string) error {
	result, err := t.script.Run(ctx, t.runner, macos.ConsentWait, "show", terminal)
	if err != nil {
		return err
	}
	if result != "shown" {
		return errNoSuchTab
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	t.fronts[t.app] = frontAnswer{}
	return nil
}

// frontAnswer is an app's word on its front tab. That stands until something happens that can change tabs.
type frontAnswer struct {
	tty  string
	when scene
}

type scene struct {
	window   quartzWindow
	gestures uint32
	tabs     int
}

// front asks only an app that has obeyed a door's script, so that merely watching never brings up the question of consent.
func (t scriptedTab) front(ctx context.Context) (string, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	now := scene{window: t.mac.front(), gestures: t.quartz.gestures(), tabs: t.siblings}
	last, obeys := t.fronts[t.app]
	if !obeys || last.when == now {
		return last.tty, nil
	}
	tty, err := t.script.Run(ctx, t.runner, callTimeout, "front")
	t.fronts[t.app] = frontAnswer{tty: tty, when: now}
	if err != nil && !errors.Is(err, run.ErrTimeout) {
		delete(t.fronts, t.app)
	}
	return tty, err
}

// ghosttyTab falls back on the title, since Ghostty tells no tty up to 1.3.1.
type ghosttyTab struct{ scriptedTab }

func (t ghosttyTab) choose(ctx context.Context) error {
	if err := t.scriptedTab.choose(ctx); !errors.Is(err, errNoSuchTab) {
		return err
	}
	marked, ok := probeTitle(ctx, t.tty, t.titles(ctx), func() ([]Window, error) { return t.titles(ctx), nil })
	if !ok {
		return errNoSuchTab
	}
	return t.show(ctx, marked.ID)
}

func (t ghosttyTab) titles(ctx context.Context) []Window {
	listing, _ := t.script.Run(ctx, t.runner, callTimeout, "titles")
	var terminals []Window
	for line := range strings.SplitSeq(listing, "\n") {
		id, title, _ := strings.Cut(line, " ")
		terminals = append(terminals, Window{ID: id, Title: title})
	}
	return terminals
}

// warpTab is a Warp session, which comes forward when its address is opened.
type warpTab struct {
	runner run.Runner
	link   string
}

func (w warpTab) identity() tabIdentity { return tabIdentity{id: w.link, group: "Warp"} }

func (w warpTab) choose(ctx context.Context) error {
	_, err := w.runner.Output(ctx, run.Command{Argv: []string{"open", w.link}})
	return err
}

func (warpTab) front(context.Context) (string, error) {
	return "", errors.New("nothing says which of Warp's sessions is in front")
}
