package tmux

import (
	"cmp"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"perch/core/sys/proc"
)

// findSocket returns the absolute path of a server's socket, given a process in one of its panes.
func findSocket(t proc.Table, server, inside proc.Process) string {
	socket := cmp.Or(
		socketNamedBy(t, inside.Session, server.PID),
		socketNamedBy(t, inside.PID, server.PID))
	if socket == "" {
		socket = socketAtStart(t, server.PID)
	}
	if !filepath.IsAbs(socket) {
		cwd, _ := t.Cwd(server.PID)
		socket = filepath.Join(cwd, socket)
	}
	return socket
}

// socketNamedBy reads a process's TMUX, unless that was inherited from another server.
func socketNamedBy(t proc.Table, pid, server int) string {
	env, _ := t.Env(pid, "TMUX")
	rest, _ := cutLastField(env["TMUX"])
	socket, owner := cutLastField(rest)
	if owner != strconv.Itoa(server) {
		return ""
	}
	return socket
}

// cutLastField splits from the right, since a path may hold commas.
func cutLastField(s string) (rest, field string) {
	i := strings.LastIndexByte(s, ',')
	return s[:max(i, 0)], s[i+1:]
}

// socketAtStart repeats the choice that the server made from its arguments and environment.
func socketAtStart(t proc.Table, server int) string {
	args, _ := t.Args(server)
	env, _ := t.Env(server, "TMUX", "TMUX_TMPDIR")
	return chosenSocket(args, env)
}

// chosenSocket returns the one that tmux picks.
func chosenSocket(args []string, env map[string]string) string {
	options := valueOptions(args)
	if path := options['S']; path != "" {
		return path
	}
	if inherited, _, _ := strings.Cut(env["TMUX"], ","); inherited != "" && options['L'] == "" {
		return inherited
	}
	folder := "tmux-" + strconv.Itoa(os.Getuid())
	return filepath.Join(cmp.Or(env["TMUX_TMPDIR"], "/tmp"), folder, cmp.Or(options['L'], "default"))
}

// valueOptions returns those of tmux's own options that take a value.
func valueOptions(args []string) map[byte]string {
	options := map[byte]string{}
	for i := 1; i < len(args) && strings.HasPrefix(args[i], "-") && args[i] != "--"; i++ {
		at := strings.IndexAny(args[i], "cfLST")
		if at < 0 {
			continue
		}
		letter := args[i][at]
		value := args[i][at+1:]
		if value == "" && i+1 < len(args) {
			i++
			value = args[i]
		}
		options[letter] = value
	}
	return options
}

// surelyDetached goes by the execute bit that tmux (3.3a, 3.6a) keeps on its socket while any session is attached.
// A socket that was made again later lacks the bit until the next detach, so only the first is believed.
func (s server) surelyDetached() bool {
	info, err := os.Stat(s.socket)
	return err == nil && info.Mode()&0o100 == 0 && info.ModTime().Sub(s.process.Started).Abs() < 2*time.Second
}
