package tuios

import (
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"perch/core/mux"
	"perch/core/sys/files"
	"perch/core/sys/proc"
)

const socketFile = "tuios.sock"

// findSocket returns the socket of the one daemon that could hold a process, or "" when there is none.
func findSocket(t proc.Table, inside proc.Process) string {
	return socketIn(mux.PaneEnv(t, inside, "TUIOS_SOCKET", "XDG_RUNTIME_DIR"))
}

func socketIn(env map[string]string) string {
	uid := strconv.Itoa(os.Getuid())
	candidates := []string{env["TUIOS_SOCKET"]}
	for _, dir := range []string{env["XDG_RUNTIME_DIR"], os.Getenv("XDG_RUNTIME_DIR"), "/run/user/" + uid} {
		if dir != "" {
			candidates = append(candidates, filepath.Join(dir, "tuios", socketFile))
		}
	}
	for _, socket := range append(candidates, filepath.Join("/tmp", "tuios-"+uid, socketFile)) {
		if exists(socket) {
			return socket
		}
	}
	return ""
}

// recordedPID returns the pid that a daemon wrote beside its socket, or zero.
func recordedPID(socket string) int {
	content, _ := files.Read(socket+".pid", 1<<10)
	pid, _ := strconv.Atoi(strings.TrimSpace(string(content)))
	return pid
}

// selecting returns the variables that lead the tuios command to a socket, since it ignores TUIOS_SOCKET.
func selecting(socket string) (env, unset []string) {
	unset = []string{"TUIOS_ENV", "TUIOS_SESSION", "TUIOS_PANE_ID", paneVariable, "TUIOS_SOCKET", "TUIOS_SERVER"}
	folder := filepath.Dir(socket)
	if servers := filepath.Dir(folder); filepath.Base(servers) == "servers" {
		env, folder = []string{"TUIOS_SERVER=" + filepath.Base(folder)}, filepath.Dir(servers)
	}
	if filepath.Base(folder) == "tuios" {
		return append(env, "XDG_RUNTIME_DIR="+filepath.Dir(folder)), unset
	}
	return env, append(unset, "XDG_RUNTIME_DIR")
}
