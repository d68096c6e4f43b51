package remote

import (
	"bytes"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strings"
	"time"

	"perch/core/sys/run"
)

// OpenSSH 9 passes no -o to the ssh that it starts for a jump host, so BatchMode does not hold there. That one would open a dialog,
// or send an empty password. So perch names itself as the program that asks, and ends the attempt without an answer.

const (
	askpassVariable = "PERCH_ASKPASS"
	askedMark       = "perch: ssh wanted to ask something"
	// askpassWait outlasts ssh's ConnectTimeout, which ends the attempt where a ControlPersist hides the mark.
	askpassWait = 30 * time.Second
)

func askpassVariables() []string {
	self, _ := os.Executable()
	return []string{"SSH_ASKPASS=" + run.Surviving(run.System{}, self), "SSH_ASKPASS_REQUIRE=force", askpassVariable + "=1"}
}

// IsAskpass reports whether ssh started this perch to ask the person something. A question is one argument of several words.
func IsAskpass(args []string) bool {
	return os.Getenv(askpassVariable) != "" && len(args) == 1 && strings.Contains(args[0], " ")
}

// Askpass gives ssh no answer. It should be followed by an exit with a failure.
func Askpass(question string, stderr io.Writer) {
	// A locked key is passed over for the next, and a mere notice needs no answer.
	if strings.HasPrefix(question, "Enter passphrase") || os.Getenv("SSH_ASKPASS_PROMPT") == "none" {
		return
	}
	fmt.Fprintln(stderr, askedMark)
	// ssh takes an exit for an empty password.
	time.Sleep(askpassWait)
}

// askWatch is ssh's standard error. It ends ssh when Askpass has been asked.
type askWatch struct {
	stderr *capped
	ssh    *exec.Cmd
}

func (w *askWatch) Write(p []byte) (int, error) {
	if bytes.Contains(p, []byte(askedMark)) {
		_ = w.ssh.Cancel()
	}
	return w.stderr.Write(p)
}
