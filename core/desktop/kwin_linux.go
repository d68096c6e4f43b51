package desktop

import (
	"context"
	_ "embed"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"time"

	"github.com/godbus/dbus/v5"
)

//go:embed kwin.js
var kwinScript string

// kwinAnswerTime is ample for a script that has been started.
const kwinAnswerTime = 100 * time.Millisecond

// kwin has no call for windows, so it is given a script, which calls back.
type kwin struct{ session Session }

var (
	_ Backend      = kwin{}
	_ fmt.Stringer = kwin{}
)

func (kwin) String() string { return "KWin's scripting" }

type kwinRequest struct {
	Service   string `json:"service"`
	Path      string `json:"path"`
	Interface string `json:"iface"`
	Raise     string `json:"raise"`
}

func (k kwin) Windows(ctx context.Context) ([]Window, error) { return k.run(ctx, "") }

func (k kwin) Raise(ctx context.Context, w Window) error {
	windows, err := k.run(ctx, w.ID)
	if err == nil && !slices.ContainsFunc(windows, func(now Window) bool { return now.ID == w.ID && now.Active }) {
		return errors.New("KWin did not give its window the focus")
	}
	return err
}

func (k kwin) run(ctx context.Context, raise string) ([]Window, error) {
	var windows []Window
	err := withBus(ctx, k.session, func(ctx context.Context, b bus) error {
		request := kwinRequest{Service: b.Names()[0], Path: "/perch", Interface: "perch.KWin", Raise: raise}
		answers := make(chan string, 1)
		if err := b.ExportMethodTable(map[string]any{"Windows": func(list string) *dbus.Error {
			select {
			case answers <- list:
			default:
			}
			return nil
		}}, dbus.ObjectPath(request.Path), request.Interface); err != nil {
			return err
		}
		script, err := k.write(request)
		if err != nil {
			return err
		}
		defer os.Remove(script)
		defer b.call(ctx, "org.kde.KWin", "/Scripting", "org.kde.kwin.Scripting.unloadScript", filepath.Base(script))
		if err := startKWinScript(ctx, b, script); err != nil {
			return err
		}
		overdue := time.After(kwinAnswerTime)
		for {
			select {
			case list := <-answers:
				return json.Unmarshal([]byte(list), &windows)
			case <-overdue:
				// Once a script was unloaded, KWin 5.27 gives out the number of one that lives, and that one got the call.
				// This starts all that are loaded. It comes second, since it also has KWin read its settings again.
				b.call(ctx, "org.kde.KWin", "/Scripting", "org.kde.kwin.Scripting.start")
			case <-ctx.Done():
				return errors.New("its script did not answer")
			}
		}
	})
	if err != nil {
		return nil, fmt.Errorf("KWin: %w", err)
	}
	return windows, nil
}

func (k kwin) write(request kwinRequest) (path string, err error) {
	encoded, err := json.Marshal(request)
	if err != nil {
		return "", err
	}
	file, err := os.CreateTemp(k.session.runtimeDir(), "perch-kwin-*.js")
	if err != nil {
		return "", err
	}
	_, err = fmt.Fprintf(file, "var request = %s;\n%s", encoded, kwinScript)
	return file.Name(), errors.Join(err, file.Close())
}

func startKWinScript(ctx context.Context, b bus, script string) error {
	var id int32
	if err := b.call(ctx, "org.kde.KWin", "/Scripting", "org.kde.kwin.Scripting.loadScript", script, filepath.Base(script)).Store(&id); err != nil {
		return err
	}
	number := strconv.Itoa(int(id))
	if b.call(ctx, "org.kde.KWin", "/Scripting/Script"+number, "org.kde.kwin.Script.run").Err != nil {
		// Its path in Plasma 5. If that fails too, the script is overdue and gets started the other way.
		b.call(ctx, "org.kde.KWin", "/"+number, "org.kde.kwin.Script.run")
	}
	return nil
}
