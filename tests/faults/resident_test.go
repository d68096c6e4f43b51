//go:build linux

package faults_test

import (
	"fmt"
	"net"
	"net/http"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"perch/core/agent"
	"perch/tests/rig"
)

func TestTheTrayOutlivesTheReaderOfItsOutput(t *testing.T) {
	rig.Run(t, func(w *rig.World) {
		d := w.DesktopWithoutPanel()
		reader, writer, err := os.Pipe()
		w.Check(err)
		w.Check(reader.Close())
		tray := exec.Command(rig.Bin + "/perch")
		tray.Stdout = writer
		tray.Stderr = writer
		w.Check(tray.Start())

		// It also says this on its standard error.
		d.AwaitNotification("No tray to show an icon in")
		w.StandInIn(w.OnPty(rig.Shell()), "api", rig.Launch{}).Ask("make")
		d.AwaitNotification("make")
		w.MustPerch("quit")
		if err := tray.Wait(); err != nil {
			t.Errorf("the tray ended with %v", err)
		}
	})
}

func TestTheMCPServerTakesItsPortOnceThatIsFree(t *testing.T) {
	rig.Run(t, func(w *rig.World) {
		holder, err := net.Listen("tcp", "127.0.0.1:0")
		w.Check(err)
		address := holder.Addr().String()
		w.WriteFile(rig.Home+"/.config/perch/config.toml", fmt.Sprintf("[mcp]\nhttp = %q\n", address))
		daemon(w)
		list := w.Watch()
		awaitProblem(w, list, "mcp", "address already in use")

		w.Check(holder.Close())
		awaitNoProblem(w, list)
		response, err := http.Get("http://" + address + "/health")
		w.Check(err)
		defer response.Body.Close()
		if response.StatusCode != http.StatusOK {
			t.Errorf("the server says %s", response.Status)
		}
	})
}

func TestAConfigFolderWhoseNameIsNotUTF8CanBeRead(t *testing.T) {
	rig.Run(t, func(w *rig.World) {
		daemon(w)
		list := w.Watch("--all")
		api := w.StandInWith("api", rig.Launch{Config: rig.Home + "/caf\xe9"})
		api.Finish("Built it.")
		row := list.Await(rig.PID(api.PID), rig.State(agent.Done))
		if turns := w.MustPerch("read", string(row.ID)); !strings.Contains(turns, "Built it.") {
			t.Errorf("read printed %q", turns)
		}
	})
}

func TestABarThatStartedFirstJoinsTheRunningPerch(t *testing.T) {
	rig.Run(t, func(w *rig.World) {
		// The remote is this very machine. Each link to it notes its pid.
		w.WriteFile(rig.Bin+"/enter", "#!/bin/sh\necho $$ >>/tmp/links\nexec \"$@\"\n")
		w.WriteFile(rig.Home+"/.config/perch/config.toml", "[[remote]]\nname = 'self'\ncommand = ['enter']\n")
		bar := w.Start(rig.PerchCommand("bar", "--format", "waybar"))
		w.Eventually("the bar's first line and its link", func() bool { return bar.Stdout() != "" && contentOf("/tmp/links") != "" })
		ownLink, err := strconv.Atoi(strings.TrimSpace(contentOf("/tmp/links")))
		w.Check(err)

		perch := daemon(w)
		w.Eventually("the bar to close its own link", func() bool { return !rig.Alive(ownLink) })
		api := w.StandIn("api")
		api.Ask("make all")
		w.Eventually("the wait in the bar", func() bool { return strings.Contains(bar.Stdout(), "make all") })

		perch.Stop(syscall.SIGTERM)
		api.Ask("make install")
		w.Eventually("the bar to go on by itself", func() bool { return strings.Contains(bar.Stdout(), "make install") })
	})
}

func TestACrashIsLoggedAndToldOfAtTheNextStartAndByDoctor(t *testing.T) {
	rig.Run(t, func(w *rig.World) {
		d := w.DesktopWithoutPanel()
		atLogin := rig.PerchCommand()
		atLogin.Bare = true
		// Go treats this signal as a fatal error.
		serve(w, atLogin).Stop(syscall.SIGABRT)
		if log := contentOf(logFile); !strings.Contains(log, "SIGABRT") || !strings.Contains(log, "goroutine 1 ") {
			t.Errorf("the log has no trace: %s", log)
		}
		if report := w.MustPerch("doctor"); !strings.Contains(report, "perch crashed on") {
			t.Errorf("doctor says\n%s", report)
		}

		next := serve(w, atLogin)
		d.AwaitNotification("perch has crashed", "perch.log")
		next.Stop(syscall.SIGTERM)
		if third := serve(w, atLogin); strings.Contains(third.Stderr(), "crashed") {
			t.Errorf("it was told of twice: %s", third.Stderr())
		}
	})
}

func TestTheLogHasEachWriteAndOnlyWhenAskedItsReasons(t *testing.T) {
	rig.Run(t, func(w *rig.World) {
		api := w.StandIn("api")
		api.Finish("A private reply.")
		id := string(w.AwaitRow(rig.PID(api.PID)).ID)
		w.MustPerch("mute", id)
		w.Perch("send", id, "A private message.")
		for _, want := range []string{`msg="mute done" command=mute`, `msg="send refused" command=send`, "agent=" + id} {
			if log := contentOf(logFile); !strings.Contains(log, want) || strings.Contains(log, "level=DEBUG") {
				t.Errorf("want %s and no debugging in\n%s", want, log)
			}
		}

		w.MustPerch("--debug", "read", id)
		w.Setenv("PERCH_DEBUG", "1")
		w.MustPerch("ls")
		log := contentOf(logFile)
		for _, want := range []string{`level=DEBUG msg="read done"`, "command=ls"} {
			if !strings.Contains(log, want) {
				t.Errorf("want %s in\n%s", want, log)
			}
		}
		if strings.Contains(log, "private") {
			t.Errorf("an agent's text is in\n%s", log)
		}
	})
}
