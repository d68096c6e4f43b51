package notify

import (
	"context"
	"strings"
	"time"

	"perch/core/sys/run"
)

// terminalNotifier drives the macOS program of that name, for a perch that is in no bundle.
type terminalNotifier struct {
	runner run.Runner
	// self is the path of this program, which a click runs.
	self string
}

func (t terminalNotifier) show(ctx context.Context, p post) error {
	// It cannot reword a notification without showing its banner again.
	if !p.news {
		return nil
	}
	// It reads a value as a property list or an option, unless a backslash comes first.
	args := []string{"-group", groupOf(p.key), "-title", `\` + p.title, "-message", `\` + p.body}
	if p.sound {
		args = append(args, "-sound", "default")
	}
	if p.opens != "" {
		args = append(args, "-execute", "exec "+shellQuote(t.self)+" open "+shellQuote(string(p.opens)))
	}
	return t.run(ctx, args...)
}

func (t terminalNotifier) withdraw(ctx context.Context, k key) error {
	return t.run(ctx, "-remove", groupOf(k))
}

func (t terminalNotifier) run(ctx context.Context, args ...string) error {
	_, err := t.runner.Output(ctx, run.Command{Argv: append([]string{"terminal-notifier"}, args...), Timeout: 5 * time.Second})
	return err
}

// groupOf keeps perch's groups apart from those of other programs that use terminal-notifier.
func groupOf(k key) string { return "perch-" + string(k) }

func shellQuote(word string) string { return "'" + strings.ReplaceAll(word, "'", `'\''`) + "'" }
