package rig

import (
	"fmt"
	"io"
	"os"
	"strings"
	"syscall"

	"github.com/creack/pty"

	"perch/core/term/grid"
)

// Terminal is something that a person looks at and types into.
type Terminal interface {
	Screen() string
	// Type sends bytes as the keyboard would; see the key constants.
	Type(keys string)
}

// Keys, for Type.
const (
	Enter = "\r"
	Esc   = "\x1b"
	Tab   = "\t"
	Up    = "\x1b[A"
	Down  = "\x1b[B"
	Left  = "\x1b[D"
	CtrlC = "\x03"
	CtrlU = "\x15"
	CtrlZ = "\x1a"
)

const columns, rows = 120, 40

// Shell is an interactive shell that reads no start-up file.
func Shell() Cmd { return Command("bash", "--norc", "--noprofile") }

// AwaitScreen waits until the terminal shows text.
func (w *World) AwaitScreen(term Terminal, text string) {
	w.T.Helper()
	w.Eventually(fmt.Sprintf("%q on the screen", text), func() bool { return strings.Contains(term.Screen(), text) })
}

// Pty is a program on a terminal with no window and no multiplexer.
type Pty struct {
	*Process
	master *os.File
}

// OnPty starts a program on a new terminal.
func (w *World) OnPty(c Cmd) *Pty {
	w.T.Helper()
	p := &Pty{Process: w.newProcess(c)}
	var err error
	p.master, err = pty.StartWithSize(p.cmd, &pty.Winsize{Cols: columns, Rows: rows})
	p.started(err)
	go func() { _, _ = io.Copy(&p.stdout, p.master) }()
	w.OnFailure("terminal of "+c.String(), p.Screen)
	return p
}

// Screen implements Terminal. Stdout has the raw bytes, those that scrolled away too.
func (p *Pty) Screen() string {
	screen := grid.New(columns, rows)
	fmt.Fprint(screen, p.Stdout())
	return screen.Text()
}

// Type implements Terminal.
func (p *Pty) Type(keys string) {
	p.w.T.Helper()
	_, err := p.master.WriteString(keys)
	p.w.Check(err)
}

// TTY is the terminal's device, such as /dev/pts/3.
func (p *Pty) TTY() string {
	p.w.T.Helper()
	tty, err := os.Readlink(fmt.Sprintf("/proc/%d/fd/0", p.PID))
	p.w.Check(err)
	return tty
}

// Close hangs up, as closing a window does, and waits for the program to end.
func (p *Pty) Close() {
	p.w.T.Helper()
	p.Stop(syscall.SIGHUP)
	p.w.Check(p.master.Close())
}

// ShellLine is the command as one line for a shell.
func (c Cmd) ShellLine() string {
	words := append(append([]string{"env"}, c.Env...), c.Argv...)
	for i, word := range words {
		words[i] = quote(word)
	}
	line := "exec " + strings.Join(words, " ")
	if c.Dir != "" {
		line = "cd " + quote(c.Dir) + " && " + line
	}
	return "(" + line + ")"
}

func quote(word string) string { return "'" + strings.ReplaceAll(word, "'", `'\''`) + "'" }
