// Package tuiostest is a stand-in for the tuios program, of either generation: a daemon on a real
// socket whose panes are real ptys, and the commands that start it and attach to it.
//
// A test binary becomes the program: its TestMain calls Main first, and a test calls Install.
package tuiostest

import (
	"cmp"
	"errors"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"slices"
	"time"

	"perch/core/sys/run"
)

// Generation decides what the program can do.
type Generation string

const (
	// Older has the verbs of commit 6037a8a, as captured from the real daemon.
	Older Generation = "older"
	// Later adds the verbs of 0.12, as read from its source, and pane-view.
	Later Generation = "later"
	// LaterWithoutView is a build from between the two.
	LaterWithoutView Generation = "later-without-view"
)

// Install copies the running test binary to folder/tuios.
func Install(folder string, g Generation) error {
	self, err := os.Executable()
	if err != nil {
		return err
	}
	binary, err := os.ReadFile(self)
	if err != nil {
		return err
	}
	program := filepath.Join(folder, "tuios")
	return errors.Join(os.WriteFile(program, binary, 0o755), os.WriteFile(program+".generation", []byte(g), 0o644))
}

// Main runs the program and exits if this binary is an installed copy. Otherwise it does nothing.
func Main() {
	self, _ := os.Executable()
	if filepath.Base(self) != "tuios" {
		return
	}
	g, _ := os.ReadFile(self + ".generation")
	if err := execute(self, cmp.Or(Generation(g), Later), os.Args[1:]); err != nil {
		fmt.Fprintln(os.Stderr, "Error:", err)
		os.Exit(1)
	}
	os.Exit(0)
}

// Socket is where a daemon that is started with this environment listens. TUIOS_SOCKET has no say.
func Socket() string {
	if dir := os.Getenv("XDG_RUNTIME_DIR"); dir != "" {
		return filepath.Join(dir, "tuios", "tuios.sock")
	}
	return fmt.Sprintf("/tmp/tuios-%d/tuios.sock", os.Getuid())
}

func execute(self string, g Generation, args []string) error {
	switch {
	case slices.Equal(args, []string{"daemon"}):
		return serve(g)
	case len(args) == 3 && args[0] == "new" && args[2] == "--detach":
		if err := startDaemon(self); err != nil {
			return err
		}
		return Call(verbNew, Params{"name": args[1]}, nil)
	case len(args) == 2 && args[0] == "attach":
		if err := startDaemon(self); err != nil {
			return err
		}
		return show(Params{"session": args[1]})
	case g == Later && slices.Equal(args, []string{"pane-view", "--help"}):
		fmt.Println("Usage: tuios pane-view -s SESSION -w WINDOW")
		return nil
	case g == Later && len(args) == 5 && args[0] == "pane-view" && args[1] == "-s" && args[3] == "-w":
		return show(Params{"session": args[2], "window": args[4]})
	}
	return fmt.Errorf("unknown command %q", args)
}

// startDaemon is here because the real `new` and `attach` start one too.
func startDaemon(self string) error {
	var err error
	for try := range 600 {
		var conn net.Conn
		conn, err = net.Dial("unix", Socket())
		if err == nil {
			return conn.Close()
		}
		if try == 0 {
			if err := (run.System{}).Start(run.Command{Argv: []string{self, "daemon"}}); err != nil {
				return err
			}
		}
		time.Sleep(50 * time.Millisecond)
	}
	return err
}
