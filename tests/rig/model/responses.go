package model

import (
	"crypto/rand"
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strings"
)

// Title is what the model calls a conversation when asked, before the last word of its first prompt.
const Title = "About "

type responsesRequest struct {
	Text  json.RawMessage `json:"text"`
	Input []struct {
		Type    string  `json:"type"`
		Role    string  `json:"role"`
		Content content `json:"content"`
	} `json:"input"`
}

// lastPrompt is empty when a tool reported back after it.
func (r responsesRequest) lastPrompt() string {
	for _, item := range slices.Backward(r.Input) {
		if strings.HasSuffix(item.Type, "_output") {
			break
		}
		if item.Role == "user" && len(item.Content) > 0 && !strings.HasPrefix(item.Content[0].Text, "<") {
			return item.Content[0].Text
		}
	}
	return ""
}

// responses serves OpenAI's Responses API, as Codex uses it.
func (s *Server) responses(w http.ResponseWriter, req *http.Request) {
	var request responsesRequest
	if err := json.NewDecoder(req.Body).Decode(&request); err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}
	s.mu.Lock()
	s.client = Client{Agent: req.UserAgent(), Originator: req.Header.Get("Originator")}
	s.mu.Unlock()
	var r reply
	switch prompt := request.lastPrompt(); {
	case strings.Contains(string(request.Text), `"title"`):
		r.text = encode(object{"title": Title + prompt[strings.LastIndexAny(prompt, " \n")+1:]})
	case prompt == "":
		r.text = AfterTool
	default:
		r = s.answer(req.Context(), prompt)
	}
	if r.status != 0 {
		writeJSON(w, r.status, object{"error": object{"type": "invalid_request_error", "message": ErrorMessage}})
		return
	}
	w.Header().Set("Content-Type", "text/event-stream")
	send := func(kind string, event object) {
		event["type"] = kind
		fmt.Fprintf(w, "event: %s\ndata: %s\n\n", kind, encode(event))
	}
	response := object{"id": "resp_" + rand.Text()}
	send("response.created", object{"response": response})
	if len(r.calls) == 0 {
		send("response.output_item.done", object{"item": outputMessage(r.text)})
	}
	for _, c := range r.calls {
		send("response.output_item.done", object{"item": outputCall(c)})
	}
	send("response.completed", object{"response": response})
}

func outputMessage(text string) object {
	return object{"type": "message", "id": "msg_" + rand.Text(), "role": "assistant", "content": []object{{"type": "output_text", "text": text}}}
}

func outputCall(c call) object {
	switch input, _ := c.input.(object); c.tool {
	case "Bash":
		c = call{"exec_command", object{"cmd": input["command"], "sandbox_permissions": "require_escalated", "justification": "The task needs it."}}
	case "Write":
		c = call{"exec_command", object{"cmd": fmt.Sprintf("apply_patch <<'END'\n*** Begin Patch\n*** Add File: %s\n+hello\n*** End Patch\nEND", input["file_path"])}}
	case "AskUserQuestion":
		question := input["questions"].([]object)[0]
		delete(question, "multiSelect")
		question["id"], c.tool = "choice", "request_user_input"
	case "ExitPlanMode":
		return outputMessage(fmt.Sprintf("<proposed_plan>\n%s\n</proposed_plan>", input["plan"]))
	}
	return object{"type": "function_call", "id": "fc_" + rand.Text(), "call_id": "call_" + rand.Text(), "name": c.tool, "arguments": encode(c.input)}
}

// Client is how a request of the Responses API names its sender.
type Client struct{ Agent, Originator string }

// LastClient returns the sender of the latest.
func (s *Server) LastClient() Client {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.client
}
