//go:build unix

package client

import (
	"os"
	"os/signal"
	"syscall"
	"time"
)

func onResize(resized func()) {
	signals := make(chan os.Signal, 1)
	signal.Notify(signals, syscall.SIGWINCH)
	go func() {
		for range signals {
			resized()
		}
	}()
}

// suspend returns once the process is continued. With no shell to continue it, the kernel does not stop it at all.
func suspend() {
	continued := make(chan os.Signal, 1)
	signal.Notify(continued, syscall.SIGCONT)
	defer signal.Stop(continued)
	_ = syscall.Kill(os.Getpid(), syscall.SIGTSTP)
	select {
	case <-continued:
	case <-time.After(time.Second):
	}
}
