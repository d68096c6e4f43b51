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

		// Its greeting has gone into the closed pipe by the time of its first notification.
		d.AwaitNotification("perch is watching")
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
		list := w.Watch()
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
