package remote

import "os/exec"

// isolate has nothing to add on Windows, which has no sessions of that kind.
func isolate(*exec.Cmd) {}
