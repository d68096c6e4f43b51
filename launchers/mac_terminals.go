package launchers

import (
	"context"
	"crypto/rand"
	_ "embed"
	"errors"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"perch/core/sys/macos"
	"perch/core/sys/run"
)

var (
	//go:embed scripts/iterm2.applescript
	itermScript string
	//go:embed scripts/ghostty.applescript
	ghosttyScript string
)

// macTerminals is in order of preference: those that a person installs on purpose come first.
func macTerminals() []terminal {
	app := func(name, process, bundle, program string, open opening) terminal {
		return terminal{command: []string{name}, process: process, bundled: bundle + ".app/Contents/MacOS/" + program, open: open}
	}
	return []terminal{
		app("ghostty", "ghostty", "Ghostty", "ghostty", openGhostty),
		app("iterm2", "iTerm2", "iTerm", "iTerm2", byScript(macos.Script{App: "iTerm2", Source: itermScript})),
		app("kitty", "kitty", "kitty", "kitty", asNewRun("net.kovidgoyal.kitty", "-o", "macos_quit_when_last_window_closed=yes", "--")),
		app("wezterm", "wezterm-gui", "WezTerm", "wezterm-gui", asNewRun("com.github.wez.wezterm", "start", "--")),
		app("alacritty", "alacritty", "Alacritty", "alacritty", asNewRun("org.alacritty", "-e")),
		app("warp", "Warp", "Warp", "stable", byFile("dev.warp.Warp-Stable")),
		app("terminal", "Terminal", "Terminal", "Terminal", byFile("com.apple.Terminal")),
	}
}

func (j *Jumper) hasApp(bundled string) bool {
	home, _ := os.UserHomeDir()
	return slices.ContainsFunc([]string{"/Applications", home + "/Applications", "/System/Applications/Utilities"}, func(folder string) bool {
		return j.installed(path.Join(folder, bundled))
	})
}

// asNewRun starts the app once more, since one that is running is handed no arguments.
func asNewRun(bundleID string, flags ...string) opening {
	return func(_ context.Context, j *Jumper, c run.Command) error {
		c.Argv = slices.Concat([]string{"open", "-n", "-b", bundleID, "--args"}, flags, c.Argv)
		return j.Runner.Start(c)
	}
}

func byScript(script macos.Script) opening {
	return func(ctx context.Context, j *Jumper, c run.Command) error {
		_, err := script.Run(ctx, j.Runner, macos.ConsentWait, shellLine(c.Argv))
		return err
	}
}

// openGhostty does without a script where it must: before 1.3, or with no consent.
func openGhostty(ctx context.Context, j *Jumper, c run.Command) error {
	err := byScript(macos.Script{App: "Ghostty", Source: ghosttyScript})(ctx, j, c)
	if err == nil || errors.Is(err, run.ErrTimeout) || ctx.Err() != nil {
		return err
	}
	return asNewRun("com.mitchellh.ghostty", "--quit-after-last-window-closed=true", "-e")(ctx, j, c)
}

// byFile has the app open a shell script, which needs no consent. The script removes itself.
func byFile(bundleID string) opening {
	return func(_ context.Context, j *Jumper, c run.Command) error {
		file := filepath.Join(j.Dir, "perch-"+rand.Text()[:8]+".command")
		if err := os.MkdirAll(j.Dir, 0o700); err != nil {
			return err
		}
		if err := os.WriteFile(file, []byte("#!/bin/sh\nrm -f -- \"$0\"\nexec "+shellLine(c.Argv)+"\n"), 0o700); err != nil {
			return err
		}
		c.Argv = []string{"open", "-b", bundleID, file}
		err := j.Runner.Start(c)
		if err != nil {
			_ = os.Remove(file)
		}
		return err
	}
}

func shellLine(argv []string) string {
	words := make([]string, len(argv))
	for i, word := range argv {
		words[i] = "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
	}
	return strings.Join(words, " ")
}
