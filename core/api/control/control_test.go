package control

import (
	"testing"
)

func TestVersionsInOrder(t *testing.T) {
	versions := []string{"dev", "0.1.0", "0.9.9", "v0.10.0-rc1", "0.10.0+build-7", "1.0.0"}
	for i, running := range versions {
		for j, started := range versions {
			if got := (Instance{Version: running}).OlderThan(started); got != (i < j) {
				t.Errorf("%s older than %s = %v", running, started, got)
			}
		}
	}
}
