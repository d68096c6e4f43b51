package rig

import (
	"flag"
	"os"
	"runtime"
	"testing"
)

// storiesVar switches the stories on. They need installed programs, which a plain `go test ./...` must not.
const storiesVar = optionPrefix + "STORIES"

// skipUnlessWanted leaves a story out unless the switch is on or -run names it.
func skipUnlessWanted(t *testing.T) {
	t.Helper()
	switch {
	case runtime.GOOS != "linux":
		t.Skip("whole-program stories need Linux")
	case testing.Short():
		t.Skip("-short leaves out the whole-program stories")
	case os.Getenv(storiesVar) == "" && flag.Lookup("test.run").Value.String() == "":
		t.Skipf("a whole-program story: run it with tests/run --all, or name it with -run, or set %s=all", storiesVar)
	}
}
