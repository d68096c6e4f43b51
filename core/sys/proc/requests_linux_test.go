package proc

import (
	"net"
	"os"
	"slices"
	"testing"
	"time"
)

func TestARequestIsUnansweredUntilSomethingComesBack(t *testing.T) {
	must := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	must(err)
	defer listener.Close()
	client, err := net.Dial("tcp", listener.Addr().String())
	must(err)
	defer client.Close()
	began := time.Now().Add(-time.Second)
	_, err = client.Write([]byte("?"))
	must(err)
	// The kernel's clock has to move for the age to be tested.
	time.Sleep(20 * time.Millisecond)
	if sent := (System{}).Unanswered(os.Getpid()); !slices.ContainsFunc(sent, began.Before) {
		t.Fatalf("got %v", sent)
	}

	server, err := listener.Accept()
	must(err)
	_, err = server.Write([]byte("!"))
	must(err)
	_, err = client.Read(make([]byte, 1))
	must(err)
	// Its end is this process's too, and would count as having asked.
	_, err = server.Read(make([]byte, 1))
	must(err)
	must(server.Close())
	if sent := (System{}).Unanswered(os.Getpid()); len(sent) > 0 {
		t.Fatalf("got %v", sent)
	}
}
