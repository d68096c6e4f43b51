//go:build unix

package run

import (
	"errors"
	"testing"
	"time"
)

func TestAProgramThatPrintsWithoutEndIsCutOff(t *testing.T) {
	if out, err := (System{}).Output(t.Context(), Command{Argv: []string{"yes"}, Timeout: time.Minute}); !errors.Is(err, errTooMuch) {
		t.Errorf("%d bytes, %v", len(out), err)
	}
}
