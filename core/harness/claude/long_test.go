package claude

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"perch/core/harness"
)

func TestAResultTooLongToParseStillEndsItsCall(t *testing.T) {
	call := func(id string) string {
		return `{"type":"assistant","message":{"id":"m","stop_reason":"tool_use","content":[{"type":"tool_use","id":"` + id + `","name":"Bash"}]}}` + "\n"
	}
	result := `{"type":"user","message":{"content":[{"tool_use_id":"first","type":"tool_result","content":"` + strings.Repeat("x", 8<<20) + `"}]}}` + "\n"
	path := filepath.Join(t.TempDir(), "transcript.jsonl")
	if err := os.WriteFile(path, []byte(call("first")+call("second")+result), 0o600); err != nil {
		t.Fatal(err)
	}
	log := newLog(path)
	log.Follow(&harness.Pass{})
	if calls := log.Records.Calls; log.Err != nil || len(calls) != 1 || calls[0].ID != "second" {
		t.Errorf("the open calls are %+v, %v", calls, log.Err)
	}
}
