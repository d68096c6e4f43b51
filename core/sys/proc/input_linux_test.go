package proc

import (
	"os/exec"
	"testing"
	"time"

	"github.com/creack/pty"
)

func TestATerminalTellsWhetherItIsRead(t *testing.T) {
	for script, want := range map[string]Input{
		"echo; exec sleep 60":               InputUnwanted,
		"echo; read answer":                 InputAwaited,
		"echo; read answer </dev/tty":       InputAwaited,
		"stty -icanon; echo; exec sleep 60": InputPossible,
	} {
		cmd := exec.CommandContext(t.Context(), "sh", "-c", script)
		terminal, err := pty.Start(cmd)
		if err != nil {
			t.Fatal(err)
		}
		_, _ = terminal.Read(make([]byte, 8))
		p, err := System{}.Get(cmd.Process.Pid)
		got := WantsInput(System{}, p)
		for deadline := time.Now().Add(20 * time.Second); got != want && time.Now().Before(deadline); got = WantsInput(System{}, p) {
			time.Sleep(10 * time.Millisecond)
		}
		if got != want {
			t.Errorf("%s: got %d, %v", script, got, err)
		}
		_ = cmd.Process.Kill()
		_ = cmd.Wait()
		terminal.Close()
	}
}
