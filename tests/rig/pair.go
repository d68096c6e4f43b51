package rig

import (
	"bytes"
	"io"
	"os"
	"os/exec"
	"slices"
	"testing"
)

const (
	farVar = "PERCH_RIG_FAR"
	// Between is an empty folder, and all that the two worlds of RunPair share.
	Between = "/rig/between"
)

// RunPair is Run with a second world, for another machine. Remote sets that one up, and it lasts until the story ends.
func RunPair(t *testing.T, far, story func(w *World)) {
	t.Helper()
	switch {
	case os.Getenv(farVar) != "":
		Run(t, func(w *World) {
			far(w)
			_, _ = io.Copy(io.Discard, os.Stdin)
		})
	case os.Getenv(insideVar) != "":
		Run(t, story)
	default:
		runInSandbox(t, func(near *exec.Cmd) (stop func()) { return startFar(t, near) })
	}
}

func startFar(t *testing.T, near *exec.Cmd) (stop func()) {
	t.Helper()
	far, err := sandboxCommand(t)
	if err != nil {
		t.Fatal(err)
	}
	between := t.TempDir()
	for _, cmd := range []*exec.Cmd{near, far} {
		cmd.Args = slices.Insert(cmd.Args, slices.Index(cmd.Args, "--"), "--bind", between, Between)
	}
	var out bytes.Buffer
	far.Env = append(far.Env, farVar+"=1")
	far.Stdout = &out
	far.Stderr = &out
	lifeline, err := far.StdinPipe()
	if err == nil {
		err = far.Start()
	}
	if err != nil {
		t.Fatal(err)
	}
	return func() {
		_ = lifeline.Close()
		if err := far.Wait(); err != nil {
			t.Errorf("in the far world: %v\n%s", err, &out)
		}
	}
}
