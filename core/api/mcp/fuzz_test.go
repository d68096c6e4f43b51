package mcp

import (
	"encoding/json"
	"testing"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
)

// With no agent to act on, each tool that takes one refuses in words, whatever its arguments are.
func FuzzArguments(f *testing.F) {
	tools := []string{
		"check_claude_session_status", "read_claude_session", "read_claude_prompt", "wait_for_claude_session",
		"open_claude_session", "send_to_claude_session", "answer_claude_prompt", "interrupt_claude_session",
	}
	for i, more := range []string{"", `,"turns":51,"screen":true`, "", `,"states":["Done"],"timeout_seconds":1e3`, "", `,"message":"hi"`, `,"fingerprint":"f","options":[1,2],"text":"a"`, `,"x":null`} {
		f.Add(uint8(i), `{"session":"api"`+more+`}`)
	}
	for _, odd := range []string{"7", "null", "[]", `{"turns":1e999}`} {
		f.Add(uint8(1), odd)
	}
	session := connect(f)
	f.Fuzz(func(t *testing.T, tool uint8, arguments string) {
		if !json.Valid([]byte(arguments)) {
			return
		}
		result, err := session.CallTool(t.Context(), &sdk.CallToolParams{Name: tools[int(tool)%len(tools)], Arguments: json.RawMessage(arguments)})
		if err != nil || !result.IsError || len(result.Content) == 0 {
			t.Fatalf("%+v, %v", result, err)
		}
	})
}
