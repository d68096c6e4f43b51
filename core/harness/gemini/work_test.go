package gemini

import (
	"fmt"
	"testing"
)

func TestARepeatedReplyCountsOnceAndARefusalOrAPlanNever(t *testing.T) {
	write := func(status, path string) string {
		return fmt.Sprintf(`{"id":%[2]q,"name":"write_file","status":%[1]q,"resultDisplay":{"filePath":%[2]q,"newContent":"a\n","isNewFile":true}}`, status, path)
	}
	run := func(output string) string {
		return fmt.Sprintf(`{"id":%[1]q,"name":"run_shell_command","status":"success","result":[{"functionResponse":{"response":{"output":%[1]q}}}]}`, output)
	}
	reply := fmt.Sprintf(`{"id":"r","timestamp":"2026-12-30T07:00:29Z","type":"gemini","content":"","toolCalls":[%s,%s,%s,%s,%s]}`,
		write("success", "/p/made"), write("cancelled", "/p/refused"), write("success", "/g/api/plans/a.md"),
		run("Output: x\nExit Code: 3\nProcess Group PGID: 32"), run("Output: a log\nExit Code: 3\ngoes on\nProcess Group PGID: 33"))
	c := newChat("/g/api/chats/session-1.jsonl")
	c.Take([]byte(reply))
	c.Take([]byte(reply))
	if got := c.Receipt().String(); got != "1 file  +1 −0 · 1 failed command" {
		t.Errorf("the receipt is %s", got)
	}
}
