package trial

import "os/exec"

// startOnTerminal has nothing to add: the runner gives every program a console with no window.
func startOnTerminal(cmd *exec.Cmd) (hangUp func(), err error) { return func() {}, cmd.Start() }
