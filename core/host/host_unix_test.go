//go:build unix

package host

import (
	"log/slog"
	"net"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"perch/core/host/wire"
)

type brokenOverlay struct{ inDrawing bool }

func (brokenOverlay) press(*client, string, string) { panic("in a key") }

func (o brokenOverlay) draw(*client) {
	if o.inDrawing {
		panic("in a frame")
	}
}

func TestAPanicHarmsOnlyItsOwnCommandPaneOrClient(t *testing.T) {
	h := start(t)
	h.locked("the test", func() { h.handlers["wait-for"] = handler{run: func(*cmdContext) error { panic("in a command") }} })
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
		h.clients[0].overlay = brokenOverlay{}
		h.clients[1].overlay = brokenOverlay{inDrawing: true}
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
	go h.serveConn(theirs)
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

func TestFailuresAreLoggedWithoutAPanesText(t *testing.T) {
	file, err := os.Create(filepath.Join(t.TempDir(), "log"))
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	defer slog.SetDefault(slog.Default())
	slog.SetDefault(slog.New(slog.NewTextHandler(file, &slog.HandlerOptions{Level: slog.LevelDebug})))

	h := start(t)
	h.locked("the test", func() { h.handlers["wait-for"] = handler{run: func(*cmdContext) error { panic("in a command") }} })
	for _, args := range [][]string{
		{"wait-for", "hunter2"},
		{"send-keys", "-H", "hunter2"},
		{"new-window", "/no/such/program", "hunter2"},
		{"new-window", "echo hunter2; exit 3"},
		{"run-shell", "-b", "echo hunter2; exit 4"},
	} {
		_, _ = h.do(args...)
	}
	var log []byte
	for _, want := range []string{
		`in=wait-for cause="in a command" stack=`, "command=send-keys", "/no/such/program: no such file", `outcome="exit status 3"`, `says why" command=run-shell`,
	} {
		if !eventually(func() bool {
			log, _ = os.ReadFile(file.Name())
			return strings.Contains(string(log), want)
		}) {
			t.Fatalf("the log lacks %s:\n%s", want, log)
		}
	}
	if strings.Contains(string(log), "hunter2") {
		t.Errorf("the log holds what was typed or printed:\n%s", log)
	}
}
