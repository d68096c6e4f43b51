package chatagents

import (
	"net/http"
	"net/http/httptest"
	"sync/atomic"
	"testing"
	"time"

	"perch/core/agent"
	"perch/tests/rig"
	"perch/tests/rig/model"
)

// startOpenCodeOnPty runs it outside a multiplexer, where perch cannot read its screen. It asks before a fetch.
func startOpenCodeOnPty(w *rig.World, flags ...string) (session, *rig.Pty) {
	w.UseOpenCode(rig.Home + "/.local/share")
	w.Setenv("OPENCODE_PERMISSION", `{"webfetch": "ask"}`)
	w.Daemon()
	list, dir := w.Watch(), plainFolder(w)
	term := w.OnPty(rig.Cmd{Argv: append([]string{"opencode"}, flags...), Dir: dir, Env: []string{"PWD=" + dir}})
	first := list.Await(rig.Harness("opencode"), rig.State(agent.Idle))
	w.AwaitScreen(term, "Ask anything")
	return session{w, list, first.ID}, term
}

// submit types a message, and sends it once its last word shows.
func submit(w *rig.World, term rig.Terminal, message, lastWord string) {
	term.Type(message + " " + lastWord)
	w.AwaitScreen(term, lastWord)
	term.Type(rig.Enter)
}

// heldPage is a web page that does not load until it is released.
type heldPage struct{ requested, released atomic.Bool }

// fetchHeldPage has the model fetch one, with the longest timeout that OpenCode allows.
func fetchHeldPage(w *rig.World, term rig.Terminal) *heldPage {
	page := &heldPage{}
	server := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) {
		page.requested.Store(true)
		for !page.released.Load() {
			time.Sleep(50 * time.Millisecond)
		}
	}))
	w.T.Cleanup(func() {
		page.released.Store(true)
		server.Close()
	})
	submit(w, term, `do:tool webfetch {"url":"`+server.URL+`","format":"text","timeout":`, "120}")
	return page
}

func TestOpenCodeApprovesItselfAndWaitsOutALimit(t *testing.T) {
	rig.Run(t, func(w *rig.World) {
		s, term := startOpenCodeOnPty(w, "--auto")

		page := fetchHeldPage(w, term)
		w.Eventually("the page to be requested", page.requested.Load)
		s.await(rig.State(agent.Working))
		// This outlasts the time that perch gives a script to answer.
		w.Throughout(4*time.Second, "it to work on", func() bool {
			return len(rig.Rows(s.list.Now(), rig.ID(s.id), rig.State(agent.Working))) == 1
		})
		page.released.Store(true)
		s.await(rig.State(agent.Done), rig.Detail(model.AfterTool))
		if s.list.Ever(rig.State(agent.Waiting)) {
			t.Error("a request that it approved itself was a wait")
		}

		submit(w, term, "do:limit", "now-please")
		s.await(rig.State(agent.Working), pendingOn(agent.OnLimit), rig.Detail(model.LimitMessage))
	})
}

func TestOpenCodeWhereItsRecordsDoNotTell(t *testing.T) {
	rig.Run(t, func(w *rig.World) {
		const port = "4096"
		s, term := startOpenCodeOnPty(w, "--port", port)

		// The approval of a fetch leaves no record.
		page := fetchHeldPage(w, term)
		w.AwaitScreen(term, "Allow once")
		s.await(rig.Match{Words: "unknown or waiting", Holds: func(a agent.Agent) bool {
			return a.State == agent.Unknown || a.State == agent.Waiting
		}})
		term.Type(rig.Enter)
		w.Eventually("the page to be requested", page.requested.Load)
		s.await(rig.State(agent.Unknown))
		page.released.Store(true)
		s.await(rig.State(agent.Done), rig.Detail(model.AfterTool))

		pane := w.Tmux().NewSession("client")
		pane.Type("opencode attach http://127.0.0.1:" + port + rig.Enter)
		row := s.list.Await(rig.Place("tmux"), rig.State(agent.Unknown), rig.Detail("attached to a server"))
		client := session{w, s.list, row.ID}
		w.AwaitScreen(pane, "Ask anything")
		submit(w, pane, "do:slow do:bash touch", "attached.made")
		w.AwaitHeard("attached.made")
		client.await(rig.State(agent.Working))
		w.Release("attached.made")
		client.await(rig.Need(agent.NeedApproval), rig.Detail("touch attached.made"))
	})
}
