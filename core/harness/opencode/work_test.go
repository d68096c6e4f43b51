package opencode

import (
	"fmt"
	"path/filepath"
	"testing"
	"time"
)

func TestWorkIsReadAsItComesAndWithoutWhatWasUndone(t *testing.T) {
	s := newScene(t)
	at := clock("09:00:00")
	add := func(id, role string, parts ...string) {
		at = at.Add(time.Minute)
		s.exec(`INSERT INTO message VALUES (?, ?, ?, 0, ?)`, id, capturedSession, at.UnixMilli(),
			fmt.Sprintf(`{"role":%q,"parentID":%q,"time":{"created":%d}}`, role, id, at.UnixMilli()))
		for i, data := range parts {
			s.exec(`INSERT INTO part VALUES (?, ?, '', 0, ?, ?)`, fmt.Sprint(id, i), id, at.UnixMilli(), data)
		}
	}
	call := func(tool, status, metadata string) string {
		const format = `{"type":"tool","tool":%q,"state":{"status":%q,"input":{"command":"x"},"metadata":{%s},"time":{"end":%d}}}`
		return fmt.Sprintf(format, tool, status, metadata, at.Add(time.Minute).UnixMilli())
	}
	watched := &session{activity: activity{session: capturedSession}}
	want := func(receipt string) {
		t.Helper()
		s.check(read(t.Context(), filepath.Join(s.dir, "opencode.db"), func(db store) error { return watched.load(db, openCode, at) }))
		if got := watched.work.Receipt().String(); got != receipt {
			t.Errorf("the receipt is %q, want %q", got, receipt)
		}
	}
	const prompt, patched = `{"type":"text","text":"go"}`, "3 files  +1 −2 · 1 failed command"
	add("a", "user", prompt)
	add("b", "assistant",
		call("apply_patch", "completed", `"files":[{"filePath":"/p/a","type":"update","patch":"---\n@@ -1 +1 @@\n-a\n+b\n"},`+
			`{"filePath":"/p/g","type":"delete","patch":"---\n@@ -1 +0,0 @@\n-g\n"},{"filePath":"/p/m","movePath":"/p/n","type":"move","patch":"---\n"}]`),
		call("write", "error", `"filepath":"/p/refused"`), call("bash", "completed", `"exit":2`), call("bash", "completed", `"output":"the person's"`))
	want(patched)
	add("c", "user", `{"type":"text","text":"go on","synthetic":true}`)
	want(patched)
	add("d", "user", prompt)
	want("")
	add("e", "assistant", call("write", "completed", `"filepath":"/p/old","exists":true`))
	want("1 file · partial")
	s.exec(`UPDATE session SET revert = '{"messageID":"d"}'`)
	want(patched)
}
