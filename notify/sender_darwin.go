package notify

import (
	"context"
	"os"

	"github.com/gen2brain/beeep"

	"perch/assets"
)

func newSender(_ context.Context, options Options) sender {
	var senders []sender
	if c, ok := openCentre(options); ok {
		senders = append(senders, c)
	}
	if self, err := os.Executable(); err == nil {
		senders = append(senders, terminalNotifier{runner: options.Runner, self: self})
	}
	return newChain(append(senders, banner{})...)
}

// banner is the last resort: it reports no click, and can be neither replaced nor withdrawn.
type banner struct{}

func (banner) show(_ context.Context, p post) error {
	switch {
	case !p.news:
		return nil
	case p.sound:
		return beeep.Alert(p.title, p.body, assets.App())
	default:
		return beeep.Notify(p.title, p.body, assets.App())
	}
}

func (banner) withdraw(context.Context, key) error { return nil }
