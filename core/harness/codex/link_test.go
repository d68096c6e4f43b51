//go:build unix

package codex

import (
	"encoding/json"
	"fmt"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"perch/core/harness"

	"github.com/coder/websocket"
)

func TestTheLinkOnlyAsks(t *testing.T) {
	const id, naming = "01a2ac63-0bab-7a93-9a2f-8de5a817f081", "01a2ac65-32d8-7522-b915-a1b35f59d6f3"
	script := []struct{ wants, result, then string }{
		{`"initialize","params":{"clientInfo":{"name":"perch","version":"1.2"}}`, `{}`, ""},
		{`{"method":"initialized"}`, "", `{"id":2,"method":"item/commandExecution/requestApproval"}`},
		{"thread/loaded/list", `{"data":["` + naming + `","` + id + `"]}`, ""},
		{"thread/read", `{"thread":{"id":"` + naming + `","ephemeral":true,"status":{"type":"idle"}}}`, ""},
		{"thread/read", `{"thread":{"id":"` + id + `","cwd":"/p","status":{"type":"idle"}}}`, ""},
		{
			`"serverName":"codex_tui"`, `{"data":[{"name":"codex_tui","httpOrigin":"http://127.0.0.1:4242"}]}`,
			`{"method":"thread/status/changed","params":{"threadId":"` + id + `","status":{"type":"active","activeFlags":["waitingOnApproval"]}}}`,
		},
	}
	// The whole path of a test's folder is too long for a socket.
	const home = "."
	t.Chdir(t.TempDir())
	_ = os.Mkdir(filepath.Join(home, "app-server-control"), 0o700)
	listener, err := net.Listen("unix", filepath.Join(home, "app-server-control", "app-server-control.sock"))
	if err != nil {
		t.Fatal(err)
	}
	server := &http.Server{ReadHeaderTimeout: time.Minute, Handler: http.HandlerFunc(func(w http.ResponseWriter, req *http.Request) {
		conn, err := websocket.Accept(w, req, nil)
		if err != nil {
			return
		}
		defer func() { _ = conn.CloseNow() }()
		for _, step := range script {
			_, raw, _ := conn.Read(t.Context())
			if !strings.Contains(string(raw), step.wants) {
				t.Errorf("got %s, want %s", raw, step.wants)
			}
			var r request
			_ = json.Unmarshal(raw, &r)
			if step.result != "" {
				_ = conn.Write(t.Context(), websocket.MessageText, fmt.Appendf(nil, `{"id":%d,"result":%s}`, r.ID, step.result))
			}
			if step.then != "" {
				_ = conn.Write(t.Context(), websocket.MessageText, []byte(step.then))
			}
		}
	})}
	go func() { _ = server.Serve(listener) }()
	defer server.Close()

	woken := make(chan struct{}, 64)
	l := openLink(&harness.Connections{Context: t.Context(), Wake: func() { woken <- struct{}{} }}, home, "1.2")
	for range woken {
		if told := l.state(); told.err != nil {
			if want := (served{status: statusApproval, cwd: "/p", port: 4242}); len(told.threads) != 1 || told.threads[id] != want || !told.owedAt.IsZero() {
				t.Fatalf("got %+v", told)
			}
			return
		}
	}
}
