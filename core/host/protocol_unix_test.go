//go:build unix

package host

import (
	"io"
	"strings"
	"testing"

	hostclient "perch/core/host/client"
	"perch/core/host/wire"
	"perch/core/sys/socket"
)

func TestVersionsOfTheProtocol(t *testing.T) {
	h := start(t)
	conn := h.request(wire.Request{Version: wire.Version + 1, Args: []string{"kill-server"}})
	_, _, _ = wire.Read(conn)
	if kind, body, _ := wire.Read(conn); kind != wire.KindExit || !strings.Contains(string(body), "speaks protocols") {
		t.Errorf("a request in an unknown version got %q %s", kind, body)
	}

	// What a later client adds is passed over.
	conn = h.attach("a")
	_ = wire.Write(conn, '?', []byte("new"))
	_ = wire.Write(conn, wire.KindInput, []byte("typed"))
	h.await("capturep -p", "typed")

	for greeting, usable := range map[wire.Greeting]bool{
		{Version: wire.Version + 1, Oldest: wire.Version}: true, {Version: wire.Version + 2, Oldest: wire.Version + 1}: false,
	} {
		address := privateAddress(t)
		other, err := socket.Listen(address)
		if err != nil {
			t.Fatal(err)
		}
		go func() {
			defer other.Close()
			if conn, err := other.Accept(); err == nil {
				_ = wire.Send(conn, wire.KindGreeting, greeting)
				_ = conn.Close()
			}
		}()
		if _, err := hostclient.Dial(t.Context(), address); usable != (err == nil) || !usable && !strings.Contains(err.Error(), "use the perch that started it") {
			t.Errorf("a host that greets with %+v: %v", greeting, err)
		}
	}
}

func TestAPaneGetsItsInputBackWhenItsReserverLeaves(t *testing.T) {
	h := start(t)
	conn, err := hostclient.Dial(t.Context(), h.Address)
	if err != nil {
		t.Fatal(err)
	}
	reserve := wire.Request{Args: []string{"select-pane", "-d", "-t", "%0"}, Finally: []string{"select-pane", "-e", "-t", "%0"}}
	if err := conn.Run(t.Context(), reserve, io.Discard, nil); err != nil {
		t.Fatal(err)
	}
	h.await("display -p -t %0 off=#{pane_input_off}", "off=1")
	conn.Close()
	h.await("display -p -t %0 off=#{pane_input_off}", "off=0")
}

// The bytes are spelled out, since clients and hosts that have been released go on sending them.
func TestTheFirstProtocolIsStillUnderstood(t *testing.T) {
	conn, err := socket.Dial(start(t).Address.Socket)
	if err != nil {
		t.Fatal(err)
	}
	defer conn.Close()
	_, _ = conn.Write([]byte("R\x00\x00\x00\x2b" + `{"version":1,"args":["bHM=","LUY=","I1M="]}`))
	var got []string
	for kind, body, err := wire.Read(conn); err == nil; kind, body, err = wire.Read(conn) {
		got = append(got, string(kind)+string(body))
	}
	if len(got) != 3 || !strings.HasPrefix(got[0], `G{"version":`) || got[1] != "Pa\n" || got[2] != "X{}" {
		t.Errorf("the host sent %q", got)
	}
}
