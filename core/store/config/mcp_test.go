package config

import "testing"

func TestMCPIsServedOnLoopbackOrNotAtAll(t *testing.T) {
	f := newFile(t)
	for entries, want := range map[string]string{
		"http = true": DefaultMCPAddress, `http = "On"`: DefaultMCPAddress, "http = 8000": "127.0.0.1:8000",
		`http = "LocalHost:8000"`: "127.0.0.1:8000", `http = "[::1]:8000"`: "[::1]:8000",
		"http = false": "", `http = "0.0.0.0:8000"`: "", `http = "localhost.example:8000"`: "", "http = 70000": "", `http = ""`: "",
		"http = true\nread_only = 'ture'": "", "http = true\nreadonly = true": "", "HTTP = true\nRead-Only = true": DefaultMCPAddress,
	} {
		if got := save(t, f, "[mcp]\n"+entries).MCP.HTTP; got.IsValid() != (want != "") || got.IsValid() && got.String() != want {
			t.Errorf("%s: got %v", entries, got)
		}
	}
}
