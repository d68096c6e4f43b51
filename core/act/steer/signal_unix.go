//go:build unix

package steer

import "syscall"

// resume lets a suspended process take the signal that waits for it.
const resume = syscall.SIGCONT
