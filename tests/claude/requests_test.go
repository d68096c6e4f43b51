//go:build linux

package claude_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"sync/atomic"
	"testing"
	"time"

	"perch/core/agent"
	"perch/tests/rig"
	"perch/tests/rig/model"
)

func TestClaudeCallsNobodyWhileItAwaitsAnHTTPHookOrRetries(t *testing.T) {
	rig.Run(t, func(w *rig.World) {
		var asked atomic.Bool
		allow := make(chan struct{})
		hook := httptest.NewServer(http.HandlerFunc(func(reply http.ResponseWriter, _ *http.Request) {
			asked.Store(true)
			<-allow
			fmt.Fprint(reply, `{"hookSpecificOutput":{"hookEventName":"PermissionRequest","decision":{"behavior":"allow"}}}`)
		}))
		api := w.Claude("api", "--settings", fmt.Sprintf(`{"hooks":{"PermissionRequest":[{"hooks":[{"type":"http","url":%q}]}]}}`, hook.URL))
		row := rig.PID(api.PID)

		// perch starts once the request is out, so that how fast Claude Code sends it is no part of the story.
		api.Say("do:bash touch notes.txt")
		w.Eventually("the hook to be asked", asked.Load)
		api.AwaitStatus("waiting")
		list := w.Watch("--all")
		list.Await(row, rig.Detail("touch notes.txt"))
		w.Throughout(300*time.Millisecond, "no wait while the hook decides", func() bool { return !list.Ever(row, rig.State(agent.Waiting)) })
		close(allow)
		list.Await(row, rig.Detail(model.AfterTool))

		api.Say("do:err 429")
		list.Await(row, pendingOn(agent.OnRetry), rig.Detail("Attempt "), rig.Detail(model.ErrorMessage))
	})
}
