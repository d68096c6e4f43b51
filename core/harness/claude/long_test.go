package claude

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"perch/core/sys/files"
)

func TestAResultTooLongToParseStillEndsItsCall(t *testing.T) {
	call := func(id string) string {
		return `{"type":"assistant","message":{"id":"m","stop_reason":"tool_use","content":[{"type":"tool_use","id":"` + id + `","name":"Bash"}]}}` + "\n"
	}
	result := `{"type":"user","message":{"content":[{"tool_use_id":"first","type":"tool_result","content":"` + strings.Repeat("x", 2*widestWindow) + `"}]}}` + "\n"
	path := filepath.Join(t.TempDir(), "transcript.jsonl")
	if err := os.WriteFile(path, []byte(call("first")+call("second")+result), 0o600); err != nil {
		t.Fatal(err)
	}
	read := &transcript{tail: files.Tail{Path: path}}
	if err := read.catchUp(); err != nil {
		t.Fatal(err)
	}
	if len(read.pending) != 1 || read.pending[0].id != "second" {
		t.Errorf("the open calls are %+v", read.pending)
	}
}
