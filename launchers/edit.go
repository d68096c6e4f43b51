package launchers

import (
	"cmp"
	"context"
	"fmt"
	"runtime"
	"slices"
	"strings"

	"perch/core/sys/run"
)

// Edit opens a text file in the desktop's editor or, failing that, in the shell's, in a new terminal.
// Environ returns the login shell's environment.
func (o *Jumper) Edit(ctx context.Context, path string, environ func() ([]string, error)) error {
	viewer := []string{"xdg-open"}
	switch runtime.GOOS {
	case "darwin":
		viewer = []string{"open", "-t"}
	case "windows":
		viewer = []string{"notepad"}
	}
	if o.Runner.Start(run.Command{Argv: append(viewer, path)}) == nil {
		return nil
	}
	entries, _ := environ()
	variables := map[string]string{}
	for _, entry := range entries {
		name, value, _ := strings.Cut(entry, "=")
		variables[name] = value
	}
	t, err := o.chooseTerminal(o.Desktop.Own, nil)
	for _, editor := range []string{cmp.Or(variables["VISUAL"], variables["EDITOR"]), "nano", "vi"} {
		words := strings.Fields(editor)
		if err != nil || len(words) == 0 {
			continue
		}
		if program, err := o.Runner.Look(words[0]); err == nil {
			return t.start(ctx, o, run.Command{Argv: slices.Concat([]string{program}, words[1:], []string{path}), Unset: o.inherited()})
		}
	}
	return fmt.Errorf("found no editor to open it with; the file is %s", path)
}
