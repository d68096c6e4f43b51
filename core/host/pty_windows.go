package host

import (
	"os"
	"os/exec"

	hostclient "perch/core/host/client"
	"perch/core/host/layout"
)

// Windows has no host; these let the rest of the package build there.

func startOnPty(*exec.Cmd, layout.Pair) (*os.File, string, error) {
	return nil, "", hostclient.Available()
}

func setSize(*os.File, layout.Pair) {}

func writeNow(*os.File, []byte) int { return 0 }
