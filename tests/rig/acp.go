package rig

import (
	"encoding/json"
	"io"
)

// ACPClient runs an agent over the Agent Client Protocol, as an editor does.
type ACPClient struct {
	w       *World
	input   io.Writer
	session string
	// replies holds the agent's answers, and requests its requests for permission.
	replies, requests chan acpMessage
}

type acpMessage struct {
	ID     any
	Method string
	Result struct{ SessionID string }
	Params struct {
		Options []struct{ OptionID, Kind string }
	}
}

// StartACP returns once the agent has a new session in the command's folder.
func (w *World) StartACP(c Cmd) *ACPClient {
	w.T.Helper()
	client := &ACPClient{w: w, replies: make(chan acpMessage, 16), requests: make(chan acpMessage, 16)}
	p := w.newProcess(c)
	p.cmd.SysProcAttr = ownSession()
	written, err := p.cmd.StdoutPipe()
	w.Check(err)
	client.input, err = p.cmd.StdinPipe()
	w.Check(err)
	p.started(p.cmd.Start())
	go client.listen(written)
	client.call("initialize", map[string]any{"protocolVersion": 1, "clientCapabilities": struct{}{}})
	client.next(client.replies)
	client.call("session/new", map[string]any{"cwd": c.Dir, "mcpServers": []any{}})
	client.session = client.next(client.replies).Result.SessionID
	return client
}

// Prompt sends a message, and does not wait for its turn.
func (c *ACPClient) Prompt(text string) {
	c.call("session/prompt", map[string]any{"sessionId": c.session, "prompt": []map[string]string{{"type": "text", "text": text}}})
}

// AwaitEnd returns once the agent has told of the end of a turn.
func (c *ACPClient) AwaitEnd() { c.next(c.replies) }

// Allow waits for a request for permission, and grants it once.
func (c *ACPClient) Allow() {
	request := c.next(c.requests)
	for _, option := range request.Params.Options {
		if option.Kind == "allow_once" {
			c.send(map[string]any{"id": request.ID, "result": map[string]any{"outcome": map[string]string{"outcome": "selected", "optionId": option.OptionID}}})
		}
	}
}

func (c *ACPClient) listen(written io.Reader) {
	decoder := json.NewDecoder(written)
	for {
		var message acpMessage
		switch err := decoder.Decode(&message); {
		case err != nil:
			return
		case message.Method == "":
			c.replies <- message
		case message.Method == "session/request_permission":
			c.requests <- message
		}
	}
}

func (c *ACPClient) next(messages chan acpMessage) acpMessage {
	c.w.Eventually("the agent to write to its editor", func() bool { return len(messages) > 0 })
	return <-messages
}

func (c *ACPClient) call(method string, params map[string]any) {
	c.send(map[string]any{"id": method, "method": method, "params": params})
}

func (c *ACPClient) send(message map[string]any) {
	message["jsonrpc"] = "2.0"
	c.w.Check(json.NewEncoder(c.input).Encode(message))
}
