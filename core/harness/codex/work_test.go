package codex

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"perch/core/agent"
)

func completedItem(fields string) string {
	return fmt.Sprintf(`{"timestamp":"2026-12-30T07:00:31Z","type":"event_msg","payload":{"type":"item_completed","item":{%s}}}`+"\n", fields)
}

func TestOnlyWhatTheAgentDidCounts(t *testing.T) {
	r := newRollout("")
	for _, fields := range []string{
		`"type":"FileChange","id":"a","status":"declined","changes":{"/p/a":{"type":"add","content":"a\n"}}`,
		`"type":"FileChange","id":"b","status":"failed","changes":{"/p/b":{"type":"add","content":"a\n"}}`,
		`"type":"CommandExecution","id":"c","status":"declined","exit_code":-1,"command":["rm"]`,
		`"type":"CommandExecution","id":"d","status":"failed","source":"user_shell","exit_code":1,"command":["false"]`,
		`"type":"FileChange","id":"e","status":"completed","changes":{"/p/e":{"type":"add","content":"a\n"}},"stdout":"Success.\nA e\nD e\n"`,
	} {
		r.Take([]byte(completedItem(fields)))
	}
	if got := r.Receipt().String(); got != "1 file · partial" {
		t.Errorf("the receipt is %s", got)
	}
}

func TestAllOfItsWorkReachesBackPastARollback(t *testing.T) {
	const id = "01a2c5c0-1a58-7080-9ea6-d718ec9de08d"
	day := filepath.Join(t.TempDir(), "sessions/2026/12/30")
	if err := os.MkdirAll(day, 0o700); err != nil {
		t.Fatal(err)
	}
	var a agent.Agent
	for i, name := range []string{id, id + "_01a2c5c0-1b2c-7160-9864-5868bfae97c8"} {
		a.Local.Transcript = filepath.Join(day, "rollout-T-"+name+rolloutSuffix)
		edit := fmt.Sprintf(`"type":"FileChange","status":"completed","changes":{"/p/%d":{"type":"add","content":"a\n"}}`, i)
		if err := os.WriteFile(a.Local.Transcript, []byte(completedItem(edit)), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	for all, want := range map[bool]int{false: 1, true: 2} {
		if fold, err := (reader{}).Work(t.Context(), a, all); err != nil || fold.Receipt().Files != want {
			t.Errorf("with all %t: %+v, %v", all, fold, err)
		}
	}
}
