//go:build unix

package control

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"testing"

	"perch/core/sys/doctor"
	"perch/core/sys/socket"
)

func dialSelfTest(t *testing.T, test SelfTest) *Client {
	// The test's own folder has too long a name for a socket.
	dir, err := os.MkdirTemp("/tmp", "perch")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = os.RemoveAll(dir) })
	address := socket.Address{Socket: filepath.Join(dir, "s"), Landmark: filepath.Join(dir, "s")}
	listener, err := socket.Listen(address)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { listener.Close() })
	go Serve(t.Context(), listener, Service{Tray: true, SelfTest: test})
	client, err := Dial(address)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(client.Close)
	return client
}

func TestAPerchThatClosesOnTheRequestHasNoSelfTest(t *testing.T) {
	if _, err := dialSelfTest(t, nil).SelfTest(t.Context(), false); !errors.Is(err, ErrNoSelfTest) {
		t.Error(err)
	}
}

func TestASelfTestEndsWhenItsClientLeaves(t *testing.T) {
	clientCtx, leave := context.WithCancel(t.Context())
	ended := make(chan struct{})
	client := dialSelfTest(t, func(ctx context.Context, _ bool) (doctor.Report, error) {
		leave()
		<-ctx.Done()
		close(ended)
		return doctor.Report{}, nil
	})
	if _, err := client.SelfTest(clientCtx, true); err == nil || errors.Is(err, ErrNoSelfTest) {
		t.Errorf("got %v", err)
	}
	<-ended
}
