//go:build linux

// Package remote tests other machines, with a real sshd on the world's loopback.
package remote

import (
	"net"
	"os"
	"os/exec"
	"slices"
	"strings"
	"syscall"

	"perch/core/agent"
	"perch/tests/rig"
)

const (
	settings = rig.Home + "/.config/perch/config.toml"
	// wire is where the near world hands over each connection that its port takes.
	wire    = rig.Between + "/wire"
	sshdLog = rig.Between + "/sshd.log"

	sshdConfig = `HostKey ` + rig.Between + `/host_key
AuthorizedKeysFile ` + rig.Between + `/key.pub
StrictModes no
UsePAM no
PasswordAuthentication yes
KbdInteractiveAuthentication no
`
	sshConfig = `HostName 127.0.0.1
Port 2222
Host box stranger nickname
  IdentityFile ` + rig.Between + `/key
Host stranger
  HostKeyAlias stranger
Host behind
  ProxyJump keyless
Host box
  ForwardAgent yes
`
)

// farMachine has Claude Code in a tmux session, a remote of its own, and an sshd for each connection.
// Its perch is in ~/.local/bin, which is not on the PATH that sshd gives.
func farMachine(w *rig.World) {
	w.WriteFile(settings, "[[remote]]\nname = 'back'\ncommand = ['sh', '-c', 'touch "+rig.Home+"/looped']\n")
	for _, key := range []string{"/host_key", "/key"} {
		w.Must("ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", rig.Between+key)
	}
	w.WriteFile("/tmp/sshd_config", sshdConfig)
	w.WriteFile(rig.Home+"/.ssh/rc", "test -z \"$SSH_AUTH_SOCK\" || test -n \"$SSH_TTY\" || touch ~/forwarded\n")
	w.Claude("api")
	w.Tmux().NewSession("other")
	handed, err := net.ListenUnixgram("unixgram", &net.UnixAddr{Name: wire})
	w.Check(err)
	go func() {
		for rights := make([]byte, syscall.CmsgSpace(4)); ; {
			_, n, _, _, err := handed.ReadMsgUnix(make([]byte, 1), rights)
			if err != nil {
				return
			}
			messages, _ := syscall.ParseSocketControlMessage(rights[:n])
			fds, _ := syscall.ParseUnixRights(&messages[0])
			conn := os.NewFile(uintptr(fds[0]), "connection")
			sshd := exec.Command("/usr/sbin/sshd", "-i", "-f", "/tmp/sshd_config", "-E", sshdLog)
			sshd.Stdin = conn
			sshd.Stdout = conn
			if sshd.Start() == nil {
				go func() { _ = sshd.Wait() }()
			}
			_ = conn.Close()
		}
	}()
}

// reachFar makes `ssh box` lead to the far machine. It gets the very TCP socket, and so sees the connection's true ends.
func reachFar(w *rig.World) {
	w.Eventually("the far machine", func() bool { _, err := os.Stat(wire); return err == nil })
	w.WriteFile(rig.Home+"/.ssh/config", sshConfig)
	w.WriteFile(rig.Home+"/.ssh/known_hosts", "[127.0.0.1]:2222 "+w.Must("cat", rig.Between+"/host_key.pub")+"\n")
	port, err := net.ListenTCP("tcp4", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1), Port: 2222})
	w.Check(err)
	hand, err := syscall.Socket(syscall.AF_UNIX, syscall.SOCK_DGRAM|syscall.SOCK_CLOEXEC, 0)
	w.Check(err)
	go func() {
		for {
			conn, err := port.AcceptTCP()
			if err != nil {
				return
			}
			if raw, err := conn.SyscallConn(); err == nil {
				_ = raw.Control(func(fd uintptr) {
					_ = syscall.Sendmsg(hand, []byte{0}, syscall.UnixRights(int(fd)), &syscall.SockaddrUnix{Name: wire}, 0)
				})
			}
			_ = conn.Close()
		}
	}()
}

func onFar(w *rig.World, line string) string {
	w.T.Helper()
	return w.Must("ssh", "-a", "box", line)
}

func existsOnFar(w *rig.World, name string) bool {
	w.T.Helper()
	return onFar(w, "find . -maxdepth 2 -name "+name) != ""
}

func awaitProblem(w *rig.World, list *rig.Watcher, machine, words string) {
	w.T.Helper()
	w.Eventually("a problem with "+machine+" that says "+words, func() bool {
		return slices.ContainsFunc(list.Now().Problems, func(p agent.Problem) bool { return p.Machine == machine && strings.Contains(p.Message, words) })
	})
}

// expect runs perch, and returns all that it printed.
func expect(w *rig.World, code int, words string, args ...string) string {
	w.T.Helper()
	result := w.Exits(rig.PerchCommand(args...), code, words)
	return result.Stdout + result.Stderr
}
