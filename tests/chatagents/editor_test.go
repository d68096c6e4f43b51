package chatagents

import (
	"encoding/json"
	"io"
	"os/exec"

	"perch/tests/rig"
)

type object = map[string]any

// editor runs `opencode acp` as an editor does.
type editor struct {
	*rig.World
	session string
	input   io.Writer
	// replies and requests hold the ids of what the agent has answered, and asked permission for.
	replies, requests chan any
}

// startEditor returns once that session is loaded.
func startEditor(w *rig.World, dir, session string) editor {
	e := editor{World: w, session: session, replies: make(chan any, 16), requests: make(chan any, 16)}
	cmd := exec.CommandContext(w.T.Context(), "opencode", "acp")
	cmd.Dir = rig.Home
	output, err := cmd.StdoutPipe()
	w.Check(err)
	e.input, err = cmd.StdinPipe()
	w.Check(err)
	w.Check(cmd.Start())
	go e.listen(output)
	e.call("initialize", object{"protocolVersion": 1, "clientCapabilities": object{}})
	e.next(e.replies)
	e.call("session/load", object{"sessionId": session, "cwd": dir, "mcpServers": []any{}})
	e.next(e.replies)
	return e
}

func (e editor) listen(output io.Reader) {
	decoder := json.NewDecoder(output)
	for {
		var message struct {
			ID     any
			Method string
		}
		switch err := decoder.Decode(&message); {
		case err != nil:
			return
		case message.Method == "":
			e.replies <- message.ID
		case message.Method == "session/request_permission":
			e.requests <- message.ID
		}
	}
}

func (e editor) next(ids chan any) any {
	e.Eventually("the agent to write to its editor", func() bool { return len(ids) > 0 })
	return <-ids
}

func (e editor) send(message object) {
	message["jsonrpc"] = "2.0"
	e.Check(json.NewEncoder(e.input).Encode(message))
}

func (e editor) call(method string, params object) {
	e.send(object{"id": method, "method": method, "params": params})
}

func (e editor) prompt(text string) {
	e.call("session/prompt", object{"sessionId": e.session, "prompt": []object{{"type": "text", "text": text}}})
}

func (e editor) approve() {
	e.send(object{"id": e.next(e.requests), "result": object{"outcome": object{"outcome": "selected", "optionId": "once"}}})
}
