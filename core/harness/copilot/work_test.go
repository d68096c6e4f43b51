package copilot

import (
	"fmt"
	"strings"
	"testing"
)

func worked(events ...string) *history {
	h := newHistory("")
	for _, e := range events {
		kind, data, _ := strings.Cut(e, " ")
		h.Take(fmt.Appendf(nil, `{"type":%q,"timestamp":"2026-12-30T07:00:00Z","data":{%s}}`, kind, data))
	}
	return h
}

func TestAPatchThatRenamesDeletesAndIsCutShort(t *testing.T) {
	const diff = "\ndiff --git a/p/a b/p/a\n--- a/p/a\n+++ b/p/a\n@@ -1,2 +1,3 @@\n a\n-b\n+b\n+\n\n\n" +
		"diff --git a/p/m b/p/m2\n--- a/p/m\n+++ b/p/m2\n@@ -1,3 +1,3 @@\n a\n-b\n+c\n \n\n\n" +
		"diff --git a/p/g b/dev/null\n--- a/p/g\n+++ b/dev/null\n@@ -1,3 +0,0 @@\n-a\n-b\n-\n\n\n\n" +
		"diff --git a/p/n b/p/n\ncreate file mode 100644\n--- a/dev/null\n+++ b/p/n\n@@ -1,0 +1,2 @@\n+a\n+\n\n\n\n" +
		"diff --git a/p/big b/dev/null\n--- a/p/big\n+++ b/dev/null\n@@ -1,4001 +0,0 @@\n-1\n\n[Truncated — full output (73.8 KB)]"
	const files = `{"path":"/p/a","kind":"edit"},{"path":"/p/m2","kind":"create"},{"path":"/p/m","kind":"delete"},{"path":"/p/g","kind":"delete"},` +
		`{"path":"/p/n","kind":"create"},{"path":"/p/big","kind":"delete"},{"path":"/p/lost","kind":"edit"}`
	h := worked(fmt.Sprintf(`tool.execution_complete "success":true,"fileEdits":[%s],"result":{"detailedContent":%q}`, files, diff))
	if got := h.Receipt().String(); got != "6 files  +3 −4 · partial" {
		t.Errorf("the receipt is %s", got)
	}
}

func TestACommandInTheBackgroundFailsOnceAndARefusedOneNever(t *testing.T) {
	h := worked(
		`tool.execution_start "toolCallId":"a","toolName":"bash","arguments":{"command":"make"}`,
		`tool.execution_complete "toolCallId":"a","success":true,"result":{"content":"<command started in background with shellId: 1>"}`,
		`system.notification "kind":{"type":"shell_completed","shellId":"1","exitCode":4}`,
		`tool.execution_start "toolCallId":"b","toolName":"read_bash","arguments":{"shellId":"1"}`,
		`tool.execution_complete "toolCallId":"b","success":true,"shellExecution":{"exitCode":4}`,
		`tool.execution_start "toolCallId":"c","toolName":"bash","arguments":{"command":"rm x"}`,
		`tool.execution_complete "toolCallId":"c","success":false`,
	)
	if done := h.Work(); done.Commands != 1 || done.FailedCommands != 1 {
		t.Errorf("it did %+v", done)
	}
}
