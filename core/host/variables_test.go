package host

import (
	"strings"
	"testing"

	"perch/core/agent"
)

func TestThoseWhoWaitAreNamedAsCommandsDoWithNoSecret(t *testing.T) {
	h := &host{waiting: []agent.Agent{{Name: "api-5b", Title: "A task"}, {Name: "TOKEN=hunter2"}}}
	if got := h.variable("agents_waiting"); !strings.HasPrefix(got, "api-5b, TOKEN=") || strings.Contains(got, "hunter2") {
		t.Errorf("got %q", got)
	}
}
