// Package trial has the trials of `perch doctor --live` that need no desktop, and the child process that stands in for an agent.
package trial

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"time"

	"perch/core/sys/doctor"
	"perch/core/sys/files"
)

// ChildCommand is the hidden command that runs RunChild.
const ChildCommand = "self-test-child"

const (
	// StartWait is how long a child, and the terminal around it, may take to start.
	StartWait = 20 * time.Second
	// childLife ends a child whose perch was killed.
	childLife = 3 * time.Minute
)

// Child is a process that says who it is in a file, and lives until that is removed.
type Child struct{ file string }

// Greeting is what a child writes.
type Greeting struct {
	PID  int    `json:"pid"`
	Path string `json:"path"`
}

// NewChild returns a child that is not started yet, and will keep its file in dir.
func NewChild(dir string) Child { return Child{filepath.Join(dir, rand.Text()[:12])} }

// Argv starts the child, given perch's own program.
func (c Child) Argv(self string) []string { return []string{self, ChildCommand, c.file} }

// Title is what the child calls its terminal. No other has it.
func (c Child) Title() string { return "perch self-test " + filepath.Base(c.file) }

// Await waits for the child to start.
func (c Child) Await(ctx context.Context) (greeting Greeting, started bool) {
	started = doctor.Await(ctx, StartWait, func() bool {
		content, err := files.Read(c.file, 1<<20)
		return err == nil && json.Unmarshal(content, &greeting) == nil
	})
	return greeting, started
}

// End tells the child to exit. One that starts too late ends when its folder is removed.
func (c Child) End() {
	// Windows refuses for as long as the child is looking at the file.
	doctor.Await(context.Background(), time.Second, func() bool { return os.RemoveAll(c.file) == nil })
}

// RunChild is the life of a child.
func RunChild(ctx context.Context, file string, terminal io.Writer) error {
	greeting, err := json.Marshal(Greeting{PID: os.Getpid(), Path: os.Getenv("PATH")})
	if err != nil {
		return err
	}
	out, err := os.OpenFile(file, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	fmt.Fprintf(terminal, "\x1b]2;%s\aperch is testing itself. This window closes in a moment.\n", Child{file}.Title())
	_, err = out.Write(greeting)
	_ = out.Close()
	if err != nil {
		return err
	}
	doctor.Await(ctx, childLife, func() bool {
		_, err := os.Stat(file)
		return err != nil
	})
	return nil
}
