package notify

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"sync"

	"git.sr.ht/~jackmordaunt/go-toast/wintoast"
	"golang.org/x/sys/windows/registry"

	"perch/assets"
	"perch/core/sys/doctor"
	"perch/core/sys/files"
	"perch/core/sys/run"
)

// toasts shows Windows toasts. go-toast 1.1.2 gives them no tag, so none is replaced or withdrawn.
type toasts struct {
	register func() error
}

var _ sender = toasts{}

func newSender(context.Context, Options) sender {
	return toasts{register: sync.OnceValue(func() error { return errors.Join(registerApp(), registerLinks()) })}
}

func (t toasts) show(_ context.Context, p post) error {
	if !p.news {
		return nil
	}
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	// Push takes no options here: they would let go-toast 1.1.2 paste the text into a PowerShell script.
	return errors.Join(t.register(), wintoast.Push(toastXML(p)))
}

func (toasts) withdraw(context.Context, tag) error { return nil }

func registerApp() error {
	app := wintoast.AppData{AppID: "perch"}
	if cache, err := os.UserCacheDir(); err == nil {
		icon := filepath.Join(cache, "perch", "perch.png")
		if os.MkdirAll(filepath.Dir(icon), 0o700) == nil && os.WriteFile(icon, assets.App(), 0o600) == nil {
			app.IconPath = icon
		}
	}
	return wintoast.SetAppData(app)
}

// registerLinks makes Windows start `perch open` for a perch:// address.
func registerLinks() error {
	self, err := os.Executable()
	if err != nil {
		return err
	}
	const scheme = `Software\Classes\perch`
	return errors.Join(
		setValue(scheme, "", "URL:perch"),
		setValue(scheme, "URL Protocol", ""),
		// An address can close its own quotes; after -- it still cannot add a flag.
		setValue(scheme+`\shell\open\command`, "", `"`+files.WithoutConsole(self)+`" open -- "%1"`),
	)
}

func setValue(path, name, value string) error {
	k, _, err := registry.CreateKey(registry.CURRENT_USER, path, registry.SET_VALUE)
	if err != nil {
		return fmt.Errorf(`create HKCU\%s: %w`, path, err)
	}
	return errors.Join(k.SetStringValue(name, value), k.Close())
}

// Examine has nothing to ask: the system always takes toasts.
func Examine(context.Context, run.Runner) doctor.Finding {
	return finding(doctor.OK, "toasts: a click opens the agent", "")
}
