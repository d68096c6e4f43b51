package claude

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"perch/core/agent"
	"perch/core/harness"
	"perch/core/sys/fuzztest"
)

func personAt(second int) string {
	return fmt.Sprintf(`{"type":"user","timestamp":"2020-01-01T00:00:%02dZ","origin":{"kind":"human"},"message":{"content":"Go on"}}`+"\n", second)
}

func resultAt(second int, id, beside string) string {
	const form = `{"type":"user","timestamp":"2020-01-01T00:00:%02dZ",%s"message":{"content":[{"tool_use_id":%q,"type":"tool_result"}]}}` + "\n"
	return fmt.Sprintf(form, second, beside, id)
}

func createdAt(second int, path string) string {
	return resultAt(second, path, fmt.Sprintf(`"toolUseResult":{"type":"create","filePath":%q,"content":"a\nb\n"},`, path))
}

func TestAReceiptCoversTheLastMessagesWorkAndSaysWhenItIsPartial(t *testing.T) {
	const link = `{"type":"pr-link","prUrl":"https://example.com/pull/7"}` + "\n"
	filler := strings.Repeat(`{"type":"api-request","body":"`+strings.Repeat("x", 1<<20)+`"}`+"\n", 5)
	home := t.TempDir()
	for name, c := range map[string]struct{ records, subagent, want string }{
		"a pull request":           {records: personAt(1) + link, want: "PR 7"},
		"its record written again": {records: personAt(1) + link + personAt(2) + link},
		"a plan":                   {records: personAt(1) + createdAt(2, filepath.Join(home, "plans", "p.md"))},
		"a torn result":            {records: personAt(1) + createdAt(2, "/a")[:170] + `"tool_result"` + "\n" + createdAt(3, "/b"), want: "1 file  +2 −0 · partial"},
		"a message too far back":   {records: personAt(1) + createdAt(2, "/a") + filler + link + createdAt(3, "/b"), want: "1 file  +2 −0 · partial"},
		"a subagent's edit between the messages, and its undoing of one after them": {
			records: personAt(1) + toolUse("m", "t", "Agent", "{}") + "\n" + personAt(3) + createdAt(4, "/a"),
			subagent: createdAt(2, "/early") + personAt(5) +
				toolUse("m", "e", "Edit", `{"file_path":"/a","old_string":"b\n","new_string":""}`) + "\n" + resultAt(6, "e", "") + personAt(7),
			want: "1 file  +1 −0",
		},
	} {
		t.Run(name, func(t *testing.T) {
			session := filepath.Join(home, "projects", "p", "s")
			fuzztest.Write(t, session+".jsonl", c.records)
			fuzztest.Write(t, filepath.Join(session, "subagents", "agent-1.jsonl"), c.subagent)
			log := newLog(session + ".jsonl")
			log.Follow(&harness.Pass{})
			if got := log.Records.Receipt().String(); got != c.want {
				t.Errorf("the receipt is %q", got)
			}
		})
	}
}

func TestADiffReadsBackToTheMessageHoweverFar(t *testing.T) {
	path := filepath.Join(t.TempDir(), "s.jsonl")
	filler := `{"type":"api-request","body":"` + strings.Repeat("x", 5<<20) + `"}` + "\n"
	if err := os.WriteFile(path, []byte(createdAt(0, "/old")+personAt(1)+createdAt(2, "/a")+filler+createdAt(3, "/b")), 0o600); err != nil {
		t.Fatal(err)
	}
	for all, want := range map[bool]string{false: "2 files  +4 −0", true: "3 files  +6 −0"} {
		fold, err := reader{}.Work(t.Context(), agent.Agent{Local: agent.Local{Transcript: path}}, all)
		if err != nil || fold.Receipt().String() != want {
			t.Errorf("with all %v: %v, %v", all, fold, err)
		}
	}
}
