//go:build bench && linux

package hostbench

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/creack/pty"

	"perch/tests/rig"
)

// subject is a multiplexer with one client attached. Both take the same commands.
type subject struct {
	w        *rig.World
	argv     []string
	server   int
	terminal *os.File
	// seen gets the time at which each mark reached the terminal.
	seen chan time.Time
}

// mark is in no escape sequence, no status line and no test data.
const mark = "~"

// start gives the panes 200x50, under a status line.
func start(w *rig.World, argv ...string) *subject {
	s := &subject{w: w, argv: argv, seen: make(chan time.Time, 1)}
	s.run("new-session", "-d", "-x", "200", "-y", "50", "sleep 600", ";", "set", "-g", "history-limit", "2000")
	s.server, _ = strconv.Atoi(s.run("display", "-p", "#{pid}"))
	var err error
	s.terminal, err = pty.StartWithSize(exec.Command(argv[0], slices.Concat(argv[1:], []string{"attach"})...), &pty.Winsize{Cols: 200, Rows: 51})
	w.Check(err)
	go s.watch()
	w.Eventually("a client", func() bool { return s.run("list-clients") != "" })
	return s
}

func (s *subject) watch() {
	for output := make([]byte, 64<<10); ; {
		n, err := s.terminal.Read(output)
		if err != nil {
			return
		}
		if bytes.Contains(output[:n], []byte(mark)) {
			select {
			case s.seen <- time.Now():
			default:
			}
		}
	}
}

func (s *subject) run(args ...string) string { return s.w.Must(slices.Concat(s.argv, args)...) }

// open shows a new window, once its script has come to the word READY.
func (s *subject) open(script string) {
	s.run("new-window", strings.Replace(script, "READY", `printf '\033]2;ready\007'`, 1))
	s.w.Eventually("the window", func() bool { return s.run("display", "-p", "#{pane_title}") == "ready" })
}

// timeToMark types, and waits for a mark to be drawn.
func (s *subject) timeToMark(keys string) time.Duration {
	select {
	case <-s.seen:
	default:
	}
	limit := time.NewTimer(2 * time.Minute)
	defer limit.Stop()
	typed := time.Now()
	_, err := s.terminal.WriteString(keys)
	s.w.Check(err)
	select {
	case at := <-s.seen:
		return at.Sub(typed)
	case <-limit.C:
		s.w.T.Fatalf("%s never drew the mark", s.argv[0])
		return 0
	}
}

func (s *subject) residentMB() float64 {
	statm, err := os.ReadFile(fmt.Sprintf("/proc/%d/statm", s.server))
	s.w.Check(err)
	var size, resident int
	_, err = fmt.Sscan(string(statm), &size, &resident)
	s.w.Check(err)
	return float64(resident*os.Getpagesize()) / 1e6
}

// busy returns the processor time so far: of the server, and of all that runs the same program.
func (s *subject) busy() (server, all time.Duration) {
	program, _ := os.Readlink(fmt.Sprintf("/proc/%d/exe", s.server))
	threads, _ := filepath.Glob("/proc/[0-9]*/task/*/schedstat")
	for _, thread := range threads {
		pid := strings.Split(thread, "/")[2]
		if exe, _ := os.Readlink("/proc/" + pid + "/exe"); exe != program {
			continue
		}
		var ran time.Duration
		stat, _ := os.ReadFile(thread)
		_, _ = fmt.Sscan(string(stat), &ran)
		all += ran
		if pid == strconv.Itoa(s.server) {
			server += ran
		}
	}
	if server == 0 {
		s.w.T.Fatal("this kernel keeps no schedstat")
	}
	return server, all
}
