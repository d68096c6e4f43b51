package host

import (
	"context"
	"io"
	"slices"
	"strings"

	"perch/core/host/client"
	"perch/core/host/format"
	"perch/core/host/wire"
)

// ownSession holds the windows that perch opens.
const ownSession = "perch"

// PaneVariables implements mux.Opener.
func (Mux) PaneVariables() []string {
	return []string{"TERM", "COLORTERM", "TERM_PROGRAM", "TERM_PROGRAM_VERSION", client.HostVariable, client.PaneVariable}
}

// Ready implements mux.Opener.
func (Mux) Ready(context.Context, map[string]string) error { return client.Available() }

// Open implements mux.Opener.
func (m Mux) Open(ctx context.Context, env map[string]string, title string, argv []string) error {
	window := []string{"-d", "-n", literal(format.Escape(title)), "--"}
	for _, arg := range argv {
		window = append(window, literal(arg))
	}
	add := slices.Concat([]string{"new-window", "-t", "=" + ownSession + ":"}, window)
	// A session with no client would be 80x24, which cuts an agent's prompts short.
	create := slices.Concat([]string{"new-session", "-s", ownSession, "-x", "200", "-y", "50"}, window)
	// This connection keeps a host that is still empty from exiting between the attempts.
	held, err := client.Start(ctx, m.Address, m.Runner, m.Self, env)
	if err != nil {
		return err
	}
	defer held.Close()
	var failure error
	// Another launch may make the session between the first two.
	for i, args := range [][]string{add, create, add} {
		conn, err := client.Dial(ctx, m.Address)
		if err != nil {
			return err
		}
		if err = conn.Run(ctx, wire.Request{Args: args, Dir: env["HOME"]}, io.Discard, nil); err == nil {
			return nil
		} else if i == 0 || !strings.HasPrefix(err.Error(), "can't find session") && !strings.HasPrefix(err.Error(), "duplicate session") {
			failure = err
		}
	}
	return failure
}

// literal keeps a final semicolon from ending the command.
func literal(arg string) string {
	if rest, ok := strings.CutSuffix(arg, ";"); ok {
		return rest + `\;`
	}
	return arg
}
