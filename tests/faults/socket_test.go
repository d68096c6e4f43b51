//go:build linux

package faults_test

import (
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"perch/core/agent"
	"perch/tests/rig"
)

const socketDir = "/run/user/1000/perch"

func TestClientsThatStallOrSendGarbageHarmNoOther(t *testing.T) {
	rig.Run(t, func(w *rig.World) {
		alerts := recordAlerts(w)
		perch := daemon(w)
		list := w.Watch()
		connect := func(words string) net.Conn {
			conn, err := net.Dial("unix", perch.Socket())
			w.Check(err)
			t.Cleanup(func() { _ = conn.Close() })
			w.Check(conn.SetDeadline(time.Now().Add(rig.Patience / 4)))
			_, _ = io.WriteString(conn, words) // perch may hang up midway
			return conn
		}
		for _, garbage := range []string{
			"\x00\xff\xfe", "GET / HTTP/1.1\r\n\r\n", "null\n", `{"op": 7}`, `{"op": "explode"}`, `["quit"]`,
			strings.Repeat("[", 1<<20), `{"op": "watch"}` + strings.Repeat("x", 1<<20),
		} {
			if _, err := io.Copy(io.Discard, connect(garbage)); errors.Is(err, os.ErrDeadlineExceeded) {
				t.Errorf("perch did not hang up on %.20q", garbage)
			}
		}
		for _, stall := range []string{"", `{"op": "qu`, `{"op": "watch"}`} {
			for range 10 {
				connect(stall)
			}
		}

		// These rows make each snapshot so large that a few fill the socket of a client that does not read.
		for i := range 60 {
			w.StandIn(fmt.Sprint("filler-", i))
		}
		api := w.StandIn("api")
		var asked []string
		for i := range 15 {
			asked = append(asked, fmt.Sprintf("make step-%02d", i))
			ask(list, api, asked[i])
			alerts.are(asked...)
		}
		if now := w.Ls("--all"); len(now.Agents) != 61 {
			t.Errorf("ls has %d rows, want 61", len(now.Agents))
		}
		w.Must("perch", "quit")
		if result := perch.Wait(); result.Code != 0 {
			t.Errorf("after quit: %v", result)
		}
	})
}

func TestALooseSocketFolderIsMadePrivate(t *testing.T) {
	rig.Run(t, func(w *rig.World) {
		w.Must("mkdir", "-m", "777", socketDir, "/tmp/perch-1000")
		daemon(w)
		if modes := w.Must("stat", "-c", "%a", socketDir, "/tmp/perch-1000"); modes != "700\n700" {
			t.Errorf("the modes are %q", modes)
		}
	})
}

// refuses wants a start to fail with its cure and leave the folder empty, and the list to do without.
func refuses(w *rig.World, folder string, command func(argv ...string) rig.Cmd) {
	w.T.Helper()
	api := w.StandIn("api")
	api.Ask("make")
	if result := w.Exec(command("perch", "daemon")); result.Code != 1 || !strings.Contains(result.Stderr, socketDir+" is not a folder of yours") {
		w.T.Errorf("a start: %v", result)
	}
	if result := w.Exec(command("perch", "ls")); result.Code != 0 || !strings.Contains(result.Stdout, "make") {
		w.T.Errorf("ls: %v", result)
	}
	if made, _ := filepath.Glob(folder + "/control.*"); len(made) > 0 {
		w.T.Errorf("perch made %q", made)
	}
}

func TestALinkInPlaceOfTheSocketFolderIsNotFollowed(t *testing.T) {
	rig.Run(t, func(w *rig.World) {
		elsewhere := t.TempDir()
		w.Check(os.Symlink(elsewhere, socketDir))
		refuses(w, elsewhere, rig.Command)

		w.Check(os.Remove(socketDir))
		daemon(w)
		w.Watch().Await(rig.State(agent.Waiting))
	})
}

func TestASocketFolderOfSomeoneElsesIsNotUsed(t *testing.T) {
	// A world has one user. To anyone but root the system's folders are another's, and root can give one away.
	giveAway := func(_, dir string) {
		if theirs := dir + "/theirs"; os.Geteuid() == 0 {
			if err := errors.Join(os.Mkdir(theirs, 0o700), os.Chmod(theirs, 0o777), os.Chown(theirs, 4242, 4242)); err != nil {
				t.Fatal(err)
			}
		}
	}
	rig.RunPrepared(t, giveAway, func(w *rig.World) {
		theirs := rig.Prepared + "/theirs"
		if _, err := os.Stat(theirs); err != nil {
			theirs = "/usr/share"
		}
		c := newCell(w)
		c.sh("mkdir " + socketDir + "; mount --rbind " + theirs + " " + socketDir)
		refuses(w, theirs, c.command)

		// As after su, which keeps the other user's variable.
		if socket := serve(w, rig.Command("env", "XDG_RUNTIME_DIR="+theirs, "perch", "daemon")).Socket(); filepath.Dir(socket) != "/tmp/perch-1000" {
			t.Errorf("the socket is %s", socket)
		}
		w.Watch().Await(rig.State(agent.Waiting))
	})
}
