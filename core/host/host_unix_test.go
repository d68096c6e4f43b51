//go:build unix

package host

import (
	"context"
	"net"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"perch/core/control"
	hostclient "perch/core/host/client"
	"perch/core/host/wire"
	"perch/core/proc"
)

// noProcesses is a table with nothing in it.
type noProcesses struct{ proc.Table }

func (noProcesses) Get(int) (proc.Process, error) { return proc.Process{}, proc.ErrGone }

type running struct {
	*host
	t *testing.T
}

func privateAddress(t *testing.T) control.Address {
	// A test's own folder can be too long for a socket.
	dir, err := os.MkdirTemp("/tmp", "host")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = os.RemoveAll(dir) })
	return control.Address{Socket: filepath.Join(dir, "s"), Landmark: filepath.Join(dir, "s")}
}

// start returns a host with the session a, of two panes that run cat.
func start(t *testing.T) running {
	home := t.TempDir()
	h := running{newHost(Config{
		Address: privateAddress(t), Table: noProcesses{}, Home: home, Settings: filepath.Join(home, "mplex.toml"), Environ: []string{"PATH=/usr/bin:/bin"},
	}), t}
	if err := h.listen(); err != nil {
		t.Fatal(err)
	}
	ctx, stop := context.WithCancel(context.Background())
	served := make(chan error)
	go func() { served <- h.serve(ctx) }()
	t.Cleanup(func() {
		stop()
		if err := <-served; err != nil {
			t.Error(err)
		}
	})
	h.must("set -g default-command cat ; new -d -s a ; splitw")
	return h
}

func (h running) do(args ...string) (string, error) {
	conn, err := hostclient.Dial(h.t.Context(), h.Address)
	if err != nil {
		return "", err
	}
	var out strings.Builder
	err = conn.Run(h.t.Context(), wire.Request{Args: args}, &out, nil)
	return strings.TrimSpace(out.String()), err
}

func (h running) must(line string) string {
	h.t.Helper()
	out, err := h.do(strings.Fields(line)...)
	if err != nil {
		h.t.Fatalf("%s: %v", line, err)
	}
	return out
}

func (h running) await(line, want string) {
	h.t.Helper()
	for deadline := time.Now().Add(time.Minute); ; time.Sleep(5 * time.Millisecond) {
		if got, err := h.do(strings.Fields(line)...); err == nil && got == want {
			return
		} else if time.Now().After(deadline) {
			h.t.Fatalf("%s gives %q and %v, not %q", line, got, err, want)
		}
	}
}

func (h running) request(r wire.Request) net.Conn {
	conn, err := h.Address.Connect()
	if err == nil {
		err = wire.Send(conn, wire.KindRequest, r)
	}
	if err != nil {
		h.t.Fatal(err)
	}
	h.t.Cleanup(func() { _ = conn.Close() })
	return conn
}

func (h running) attach(tty string) net.Conn {
	return h.request(wire.Request{Version: wire.Version, Args: []string{"attach"}, TTY: tty, Size: wire.Size{Columns: 80, Rows: 24}})
}

type brokenOverlay struct{ inDrawing bool }

func (brokenOverlay) press(*client, string, string) { panic("in a key") }

func (o brokenOverlay) draw(*client) {
	if o.inDrawing {
		panic("in a frame")
	}
}

func TestAPanicHarmsOnlyItsOwnCommandPaneOrClient(t *testing.T) {
	h := start(t)
	h.locked("the test", func() { h.handlers["wait-for"] = handler{run: func(*call) error { panic("in a command") }} })
	if _, err := h.do("wait-for", "x"); err == nil || !strings.Contains(err.Error(), "wait-for failed through a fault in perch") {
		t.Errorf("the command gave %v", err)
	}

	// A pane with no screen fails at its next output.
	h.must("splitw -t %1")
	h.locked("the test", func() {
		p := h.panes()[1]
		p.grid = nil
		_ = p.write([]byte("x"))
	})
	h.await("lsp -F #D", "%0\n%2")

	var conns []net.Conn
	for i, names := range []string{"a", "a\nb", "a\nb\nc"} {
		conns = append(conns, h.attach("abc"[i:i+1]))
		h.await("lsc -F #{client_name}", names)
	}
	h.locked("the test", func() {
		h.clients[0].overlay, h.clients[1].overlay = brokenOverlay{}, brokenOverlay{inDrawing: true}
		h.refreshStatus()
	})
	_ = wire.Write(conns[0], wire.KindInput, []byte("x"))
	h.await("lsc -F #{client_name}", "c")
	_ = wire.Write(conns[2], wire.KindInput, []byte("alive"))
	h.await("capturep -p", "alive")
}

// A pipe holds nothing, so the host's first write to this client never returns.
func TestAClientThatReadsNothingHoldsUpNothing(t *testing.T) {
	h := start(t)
	ours, theirs := net.Pipe()
	defer ours.Close()
	go h.answer(theirs)
	_, _, _ = wire.Read(ours)
	_ = wire.Send(ours, wire.KindRequest, wire.Request{Version: wire.Version, Args: []string{"attach"}, TTY: "a", Size: wire.Size{Columns: 80, Rows: 24}})
	h.await("lsc -F #{client_name}", "a")
	for range 20 {
		h.must("setb -w copied")
	}
	if _, err := h.do("neww", "seq 9000; cat"); err != nil {
		t.Fatal(err)
	}
	h.await("capturep -p -S 21 -E 21", "9000")
	h.locked("the test", func() {
		if kept := len(h.clients[0].outbox); kept > 10 {
			t.Errorf("%d messages are kept for it", kept)
		}
	})
}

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
		other, err := control.Listen(address)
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

// The bytes are spelled out, since clients and hosts that have been released go on sending them.
func TestTheFirstProtocolIsStillUnderstood(t *testing.T) {
	conn, err := start(t).Address.Connect()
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

func TestWhatCannotBeDoneIsRefusedByNameAndChangesNothing(t *testing.T) {
	h := start(t)
	loop := filepath.Join(h.Home, "loop")
	_ = os.WriteFile(loop, []byte("source "+loop+"\nsource "+loop), 0o600)
	for line, want := range map[string]string{
		"killp ; joinp":               "join-pane is not supported",
		"killp ; new -t a":            "new-session -t is not supported",
		"killp -x":                    "unknown flag -x",
		"kill":                        "ambiguous command: kill, could be: kill-pane",
		"bind x popup":                "display-popup is not supported",
		"bind NoSuchKey lsw":          "unknown key: NoSuchKey",
		"set -g pane-scrollbars on":   "no option pane-scrollbars",
		"set -g status-style bg=grue": "invalid style: bg=grue",
		"new -d -x 99999":             "from 1 to 2048",
		"splitw /no/such program":     "cannot start /no/such",
		"splitw -l half":              "a number or a percentage",
		"send -N 99999999 x":          "repeat count",
		"send -X cancel":              "not in a mode",
		"killp -t %9":                 "can't find pane: %9",
		"source " + loop:              "too many nested commands",
	} {
		if _, err := h.do(strings.Fields(line)...); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", line, err, want)
		}
	}
	if panes := h.must("lsp -a -F #D:#{pane_height}"); panes != "%0:12\n%1:11" {
		t.Errorf("the panes are %q", panes)
	}
}

// Each command is given each of its flags with odd values, and every default key is pressed.
func TestNoCommandOrKeyPanics(t *testing.T) {
	h := start(t)
	conn := h.attach("a")
	h.await("lsc -F #{client_name}", "a")
	h.must("set -g mouse on")
	for name, known := range handlers() {
		if strings.HasPrefix(name, "kill-") || strings.HasPrefix(name, "new-") || strings.HasSuffix(name, "-shell") || name == "split-window" ||
			name == "detach-client" || name == "unbind-key" {
			continue
		}
		for _, flag := range "-" + known.flags {
			for _, rest := range [][]string{nil, {""}, {"-1"}, {"=", "{"}, {":.", "#{"}} {
				_, _ = h.do(append([]string{name, "-" + string(flag)}, rest...)...)
			}
		}
	}
	h.must("copy-mode -q ; set -g prefix C-b")
	for key := byte(1); key < 127; key++ {
		if key != 'd' {
			_ = wire.Write(conn, wire.KindInput, []byte{2, key, 7, 2, '[', key, 7})
		}
	}
	_ = wire.Send(conn, wire.KindSize, wire.Size{Columns: 1, Rows: 1})
	_ = wire.Write(conn, wire.KindInput, []byte("\x1b[<0;9;9M\x1b[<32;1;1M\x1b[<0;1;1m\x02q\x07\x02w\x07\x02:set -g @done 1\r"))
	h.await("show -gv @done", "1")
	if messages := h.must("showmsgs"); strings.Contains(messages, "fault in perch") {
		t.Error(messages)
	}
}

func TestSettingsAsPeopleSaveThem(t *testing.T) {
	h := start(t)
	content := "\ufeff[Options]\r\nBase_Index = '1'\r\nmose = true\r\n\r\n[keys.root]\r\nM-a = 'next-window'\r\nM-A = 'last-window'\r\nM-b = 3\r\n[colours]\r\n"
	_ = os.WriteFile(h.Settings, []byte(content), 0o600)
	_, err := h.do("source-file", h.Settings)
	for _, want := range []string{":3: mose", "mouse", ":8: M-b", ":9: "} {
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q is not in %v", want, err)
		}
	}
	if got := h.must("show -gv base-index ; lsk M-a ; lsk M-A"); got != "1\nbind-key -T root M-a next-window\nbind-key -T root M-A last-window" {
		t.Errorf("the settings are %q", got)
	}
}
