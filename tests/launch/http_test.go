package launch

import (
	"net/http"
	"net/url"
	"os"
	"strings"
	"testing"

	"perch/tests/rig"
)

func TestHTTPServesOnlyLocalCallersWithTheToken(t *testing.T) {
	rig.Run(t, func(w *rig.World) {
		for _, address := range []string{"0.0.0.0:7392", "[::]:7392", "example.invalid:7392", "port"} {
			w.Fails(rig.PerchCommand("mcp", "--http", address), 2, "loopback")
		}
		printed := serveHTTP(w, "127.0.0.1:0", "--read-only")
		parsed, err := url.Parse(printed)
		w.Check(err)
		base, token := "http://"+parsed.Host, parsed.Query().Get("token")
		file := rig.Home + "/.local/state/perch/mcp-token"
		if info, err := os.Stat(file); err != nil || info.Mode() != 0o600 {
			t.Errorf("the token's file: %v, %v", info, err)
		}

		for _, try := range []struct {
			address, header, value string
			status                 int
		}{
			{base + "/health", "", "", http.StatusOK},
			{printed, "", "", http.StatusOK},
			{printed, "Origin", "http://localhost:6274", http.StatusOK},
			{base + "/mcp", "", "", http.StatusUnauthorized},
			{base + "/mcp?token=", "Authorization", "Bearer ", http.StatusUnauthorized},
			{base + "/mcp", "Authorization", "Bearer " + token[1:], http.StatusUnauthorized},
			{printed + "x", "", "", http.StatusUnauthorized},
			{printed, "Host", "localhost.example.invalid", http.StatusForbidden},
			{base + "/health", "Host", "example.invalid", http.StatusForbidden},
			{printed, "Origin", "http://127.0.0.1.example.invalid", http.StatusForbidden},
			{printed, "Origin", "null", http.StatusForbidden},
		} {
			if got := ping(w, try.address, try.header, try.value); got != try.status {
				t.Errorf("%+v: got %d", try, got)
			}
		}
		if result := w.Exec(clientCommand(w, base+"/mcp", "wrong")); result.Code == 0 || !strings.Contains(result.Stderr, "token is missing or wrong") {
			t.Errorf("with a wrong token: %s", result)
		}
		for _, c := range []client{connect(w, base+"/mcp", token), connect(w, "perch", "mcp", "--read-only")} {
			c.offers(readingTools...)
			c.fails("launch_claude_session", args{"directory": "~"}, "unknown tool")
		}

		w.Check(os.Chmod(file, 0o644))
		w.Fails(rig.PerchCommand("mcp", "--http"), 1, "other users can open")
	})
}

// ping returns the status of a request to the test's own server, or zero if nothing listens.
func ping(w *rig.World, address, header, value string) int {
	r, err := http.NewRequest(http.MethodPost, address, strings.NewReader(`{"jsonrpc":"2.0","id":1,"method":"ping"}`))
	w.Check(err)
	r.Header = http.Header{"Content-Type": {"application/json"}, "Accept": {"application/json, text/event-stream"}}
	if header == "Host" {
		r.Host = value
	} else if header != "" {
		r.Header.Set(header, value)
	}
	response, err := http.DefaultClient.Do(r)
	if err != nil {
		return 0
	}
	defer response.Body.Close()
	return response.StatusCode
}

func TestTheRunningPerchServesHTTPOnlyWhenTheSettingsAsk(t *testing.T) {
	rig.Run(t, func(w *rig.World) {
		settings := rig.Home + "/.config/perch/config.toml"
		w.WriteFile(settings, "")
		w.Daemon()
		address := w.Must("perch", "mcp", "--url")
		if !strings.HasPrefix(address, "http://127.0.0.1:7392/mcp?token=") || ping(w, address, "", "") != 0 {
			t.Fatalf("with no setting, %s answers", address)
		}

		w.WriteFile(settings, "[mcp]\nhttp = true\nread_only = true\n")
		w.Eventually("the server", func() bool { return ping(w, address, "", "") == http.StatusOK })
		connect(w, address).offers(readingTools...)
		w.Fails(rig.PerchCommand("mcp", "--http"), 1, "perch mcp --url")

		serveHTTP(w, ":7400")
		w.WriteFile(settings, "[mcp]\nhttp = 7400\n")
		w.Eventually("the taken port to be a problem", func() bool {
			problems := w.Ls().Problems
			return len(problems) == 1 && problems[0].Source == "mcp" && ping(w, address, "", "") == 0
		})
		w.WriteFile(settings, "[mcp]\nhttp = false\n")
		w.Eventually("the problem to go", func() bool { return len(w.Ls().Problems) == 0 })
	})
}
