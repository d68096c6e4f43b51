package steer

import "syscall"

// resume is the null signal, since nothing is suspended from a terminal here.
const resume = syscall.Signal(0)
