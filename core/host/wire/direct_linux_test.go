package wire

import (
	"bytes"
	"io"
	"math/rand/v2"
	"os"
	"testing"
)

func TestDirectLosesNothingThroughAFullPipe(t *testing.T) {
	r, w, err := os.Pipe()
	if err != nil {
		t.Fatal(err)
	}
	sent := make([]byte, 1<<20)
	_, _ = rand.NewChaCha8([32]byte{}).Read(sent)
	go func() {
		defer w.Close()
		out, random := Direct(w), rand.New(rand.NewPCG(1, 2))
		for rest := sent; len(rest) > 0; {
			n, err := out.Write(rest[:min(random.IntN(2*bulk), len(rest))])
			if rest = rest[n:]; err != nil {
				return
			}
		}
	}()
	if got, err := io.ReadAll(Direct(r)); err != nil || !bytes.Equal(got, sent) {
		t.Errorf("got %d bytes of %d, and %v", len(got), len(sent), err)
	}
	_ = r.Close()
	if _, err := Direct(r).Read(make([]byte, 1)); err == nil {
		t.Error("a closed file was read")
	}
}
