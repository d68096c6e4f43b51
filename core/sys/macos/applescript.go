// Package macos is what perch uses of macOS: AppleScript, Objective-C messages with no cgo, and the kernel's event queue.
package macos

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"perch/core/sys/run"
)

// ConsentWait leaves the person time to answer the question that macOS asks at the first script for an app.
const ConsentWait = 30 * time.Second

// ErrDenied is wrapped by the error for an app that perch may not control.
var ErrDenied = errors.New("turn that on in System Settings, Privacy & Security, Automation, under perch or the terminal that started it")

// Script is the source of a script, and the name of the app that it addresses.
// The source is fixed text: values reach it only as the arguments of its run handler.
type Script struct{ App, Source string }

// Run returns the script's result.
func (s Script) Run(ctx context.Context, runner run.Runner, timeout time.Duration, args ...string) (string, error) {
	const notPermitted = "(-1743)"
	// Options end at the "-" that names standard input.
	out, err := runner.Output(ctx, run.Command{Argv: append([]string{"osascript", "-"}, args...), Stdin: []byte(s.Source), Timeout: timeout})
	if err != nil && strings.Contains(err.Error(), notPermitted) {
		return "", fmt.Errorf("macOS does not let perch control %s; %w", s.App, ErrDenied)
	}
	return strings.TrimSuffix(string(out), "\n"), err
}
