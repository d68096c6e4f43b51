package desktop

import (
	"context"
	"errors"
	"path"
	"slices"
	"strconv"
)

// konsoleTab is a Konsole session, such as /Sessions/3 in /Windows/1.
type konsoleTab struct {
	on                       Session
	service, window, session string
}

func (k konsoleTab) identity() tabIdentity {
	return tabIdentity{id: path.Base(k.session), group: k.service + k.window, perWindow: true}
}

// choose checks first, since Konsole ignores a tab that was dragged to another window without a word.
// It cannot check afterwards: currentSession changes only once the window has the focus.
func (k konsoleTab) choose(ctx context.Context) error {
	id, err := strconv.ParseInt(k.identity().id, 10, 32)
	if err != nil {
		return err
	}
	return onBus(ctx, k.on, func(ctx context.Context, b bus) error {
		var sessions []string
		if err := b.call(ctx, k.service, k.window, "org.kde.konsole.Window.sessionList").Store(&sessions); err != nil {
			return err
		}
		if !slices.Contains(sessions, k.identity().id) {
			return errors.New("the tab has left its Konsole window")
		}
		return b.call(ctx, k.service, k.window, "org.kde.konsole.Window.setCurrentSession", int32(id)).Err
	})
}

func (k konsoleTab) front(ctx context.Context) (string, error) {
	var id int32
	if err := onBus(ctx, k.on, func(ctx context.Context, b bus) error {
		return b.call(ctx, k.service, k.window, "org.kde.konsole.Window.currentSession").Store(&id)
	}); err != nil {
		return "", err
	}
	return strconv.Itoa(int(id)), nil
}
