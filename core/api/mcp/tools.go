package mcp

import (
	"context"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
)

// server is the one definition of the tools. Their names and parameters are a contract.
func (s Service) server(serving context.Context) *sdk.Server {
	server := sdk.NewServer(&sdk.Implementation{Name: "perch", Version: s.Version}, &sdk.ServerOptions{
		Instructions: instructions,
		// The tools never change, so no client needs to hold a stream open to hear of it.
		Capabilities: &sdk.ServerCapabilities{Tools: &sdk.ToolCapabilities{}},
	})
	r := registry{server: server, readOnly: s.ReadOnly, serving: serving}

	add(r, tool{"smoke_test_tmux", "Check the connection",
		"Check that perch works: how many agents it sees, any problems, and whether tmux and the other places can take a new agent. " +
			"Starts nothing.", reads}, s.smokeTest)
	add(r, tool{"list_claude_sessions", "List the agents",
		"List the coding agents on this machine and its remotes, of every kind, the most urgent first. The states are waiting (blocked on the person), " +
			"failed, done (finished and not yet looked at), working, idle, unknown, stopped and lost. " +
			`Use it for "who needs me?" and to find the id that the other tools take.`, reads}, s.list)
	add(r, tool{"check_claude_session_status", "Check an agent",
		"Say what one agent is doing now and for how long, and what it wants, its error, or the start of its last reply.", reads}, s.status)
	add(r, tool{"read_claude_session", "Read an agent's conversation",
		"Read an agent's latest turns, oldest first: what it was asked, what it replied, and the tools that it used. " +
			"With screen, read what its terminal shows instead.", reads}, s.read)
	add(r, tool{"read_claude_prompt", "Read what an agent asks",
		"Read the approval, question or plan that a waiting agent shows: its whole text, its numbered options, " +
			"and the fingerprint that answer_claude_prompt needs.", reads}, s.prompt)
	add(r, tool{"wait_for_claude_session", "Wait for an agent",
		"Wait until an agent is in one of some states; by default, until it has finished, failed or needs the person. " +
			"Use it after a send or a launch, in place of polling. If reached is false and the agent is still working, call it again.", reads}, s.wait)

	add(r, tool{"open_claude_session", "Show an agent",
		"Bring an agent's terminal to the front of the person's screen, opening one if need be. Types nothing.", changes}, s.open)

	add(r, tool{"send_to_claude_session", "Send a message to an agent",
		"Give an agent a message, as if the person had typed it; a working agent queues it. Returns once it is taken, not once it is answered. " +
			"Refused while the agent shows a prompt (use answer_claude_prompt) or someone has a draft in its box, and for slash commands.", drives}, s.send)
	add(r, tool{"answer_claude_prompt", "Answer an agent's prompt",
		"Choose an option of the prompt that read_claude_prompt gave. An approval runs a command or changes files, so choose only what " +
			`the person chose, and an "always" option only if they said so. Refused if the prompt has changed: then read it again. ` +
			"An agent cannot answer itself, nor approve for an agent that it launched.", drives}, s.answer)
	add(r, tool{"interrupt_claude_session", "Interrupt an agent",
		"Stop the turn that an agent is working on. Its session stays open, ready for a new message.", drives}, s.interrupt)
	add(r, tool{"launch_claude_session", "Start an agent",
		"Start a new agent in an existing folder, with an optional first instruction, without taking the person's focus. " +
			"Returns its id at once. In a folder that is not yet trusted, it waits for the person to say so.", drives}, s.launch)
	return server
}
