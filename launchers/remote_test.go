package launchers

import (
	"fmt"
	"testing"

	"perch/core/sys/fuzztest"
)

// Another machine says what its SSH_CONNECTION is.
func FuzzConnection(f *testing.F) {
	fuzztest.Seed(f, "192.0.2.1 50000 192.0.2.2 22", "fe80::1%eth0 1 ::ffff:192.0.2.2 22", "box 1 box 2")
	f.Fuzz(func(t *testing.T, connection string) {
		client, server, ok := endsOf(connection)
		if !ok {
			return
		}
		spelled := fmt.Sprint(client.Addr(), " ", client.Port(), " ", server.Addr(), " ", server.Port())
		if from, to, ok := endsOf(spelled); !ok || from != client || to != server {
			t.Errorf("%q is read back as %v and %v", spelled, from, to)
		}
	})
}
