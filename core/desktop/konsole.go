package desktop

import (
	"context"
	"errors"
	"path"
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

// choose reads the result back: a tab that was dragged to another window is ignored without a word.
func (k konsoleTab) choose(ctx context.Context) error {
	id, err := strconv.ParseInt(k.identity().id, 10, 32)
	if err != nil {
		return err
	}
	if err := onBus(ctx, k.on, func(ctx context.Context, b bus) error {
		return b.call(ctx, k.service, k.window, "org.kde.konsole.Window.setCurrentSession", int32(id)).Err
	}); err != nil {
		return err
	}
	front, err := k.front(ctx)
	if err == nil && front != k.identity().id {
		return errors.New("the tab has left its Konsole window")
	}
	return err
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
