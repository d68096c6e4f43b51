package run

import (
	"context"
	"os"
	"slices"
)

// scoped returns the arguments that start a program outside perch's systemd unit, if it runs in one.
// When a unit ends, systemd kills all that it started, whatever their session.
func (s System) scoped(ctx context.Context, argv []string) []string {
	if os.Getenv("INVOCATION_ID") == "" {
		return argv
	}
	// Newer versions expand $ in the arguments unless told not to, and older ones lack that flag.
	for _, flags := range [][]string{{"--expand-environment=no"}, nil} {
		prefix := slices.Concat([]string{"systemd-run", "--user", "--scope", "--quiet", "--collect"}, flags, []string{"--"})
		if _, err := s.Output(ctx, Command{Argv: slices.Concat(prefix, []string{"true"})}); err == nil {
			return slices.Concat(prefix, argv)
		}
	}
	return argv
}
