package notify

import (
	"strings"
	"testing"

	"perch/core/sys/fuzztest"
)

// Any web page can send such an address.
func FuzzLink(f *testing.F) {
	fuzztest.Seed(f, "perch://open/k3f9x2md/", "perch://open/k3f9x2md@box.lan", "perch://open/--help", "perch://open/k3f9x2md\n")
	f.Fuzz(func(t *testing.T, address string) {
		id, ok := ParseLink(address)
		if fuzztest.Plain(t, string(id)); ok && (link(id) != strings.TrimSuffix(address, "/") || id[0] == '-' || strings.ContainsAny(string(id), " /\\\"'$%&;")) {
			t.Errorf("%q gives %q", address, id)
		}
	})
}
