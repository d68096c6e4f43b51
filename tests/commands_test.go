package tests

import (
	"encoding/json"
	"maps"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"syscall"
	"testing"

	"perch/core/agent"
	"perch/tests/rig"
)

// withAndWithoutTheDaemon runs a story twice, since a command with no daemon to ask does the watching itself.
func withAndWithoutTheDaemon(t *testing.T, story func(w *rig.World)) {
	t.Parallel()
	t.Run("with the daemon", func(t *testing.T) {
		rig.Run(t, func(w *rig.World) {
			w.Daemon()
			story(w)
		})
	})
	t.Run("without it", func(t *testing.T) { rig.Run(t, story) })
}

// exits runs perch, and checks its exit code and that it says these things: on stdout if it succeeds, else on stderr alone.
func exits(w *rig.World, code int, args []string, says ...string) {
	w.T.Helper()
	result := w.Perch(args...)
	said, other := result.Stdout, result.Stderr
	if code != 0 {
		said, other = other, said
	}
	if result.Code != code || other != "" || slices.ContainsFunc(says, func(text string) bool { return !strings.Contains(said, text) }) {
		w.T.Errorf("perch %s: %v; want exit %d and %q", strings.Join(args, " "), result, code, says)
	}
}

var words = strings.Fields

func TestCommandsWithNoAgents(t *testing.T) {
	withAndWithoutTheDaemon(t, func(w *rig.World) {
		exits(w, 0, words("ls"), "No agents")
		exits(w, 0, words("next"), "No agent needs you")
		exits(w, 0, words("version"), "perch ")
		exits(w, 0, words("--help"), "daemon", "ls", "watch", "open", "attach", "next", "wait", "dismiss", "quit", "version")
		if got := strings.Join(words(w.Must("perch", "ls", "--json")), ""); got != `{"version":1,"agents":[],"problems":[]}` {
			w.T.Errorf("an empty list is %s", got)
		}

		for _, command := range []string{"open nobody", "attach nobody", "dismiss nobody", "wait nobody --for done"} {
			exits(w, 1, words(command), "nobody", "perch ls")
		}

		exits(w, 2, words("lss"), "lss")
		exits(w, 2, words("ls --jsno"), "--jsno")
		exits(w, 2, words("ls extra"))
		exits(w, 2, words("open"))
		exits(w, 2, words("wait api"), "needs --for")
		exits(w, 2, words("wait api --for asleep"), "asleep", "waiting")
		exits(w, 2, words("wait api --for done --timeout soon"), "soon")

		exits(w, 0, words("quit"))
		exits(w, 0, words("quit"), "not running")
	})
}

func TestAScriptFollowsAnAgentThroughATurn(t *testing.T) {
	withAndWithoutTheDaemon(t, func(w *rig.World) {
		list := w.Watch()
		plain := w.Start(rig.PerchCommand("watch"))
		api := w.Claude("api")
		api.Say("/rename billing")
		api.Say("do:bash touch invoice.txt")
		id := string(list.Await(rig.PID(api.PID), rig.State(agent.Waiting), rig.Detail("invoice.txt")).ID)

		exits(w, 0, words("ls"), id, "billing", "touch invoice.txt")
		w.Eventually("plain watch to print the wait", func() bool { return strings.Contains(plain.Stdout(), "touch invoice.txt") })
		exits(w, 0, words("wait billing --for waiting"))
		exits(w, 1, words("wait billing --for done --timeout 100ms"), "done")

		waiter := w.Start(rig.PerchCommand("wait", id, "--for", "done,failed"))
		api.Answer("1")
		if result := waiter.Wait(); result.Code != 0 {
			w.T.Errorf("wait: %v", result)
		}

		list.Await(rig.PID(api.PID), rig.State(agent.Done))
		exits(w, 0, words("dismiss billing"))
		list.Await(rig.PID(api.PID), rig.State(agent.Idle))
		if rows := rig.Rows(w.Ls("--all"), rig.State(agent.Idle)); len(rows) != 1 {
			w.T.Errorf("after dismiss, the idle rows are %+v", rows)
		}

		// A wait that can no longer be met ends, rather than hang.
		waiter = w.Start(rig.PerchCommand("wait", id, "--for", "working"))
		w.Signal(api.PID, syscall.SIGTERM)
		if result := waiter.Wait(); result.Code != 1 || result.Stderr == "" {
			w.T.Errorf("wait for an agent that ended: %v", result)
		}
	})
}

func TestOpenNextAndAttachReachThePane(t *testing.T) {
	withAndWithoutTheDaemon(t, func(w *rig.World) {
		api := w.Claude("api", "--name", "api")
		api.Say("do:bash")
		api.AwaitStatus("waiting")
		exits(w, 0, words("wait api --for waiting"))
		tmux := api.Pane.Tmux

		attached := w.OnPty(rig.PerchCommand("attach", "api"))
		w.AwaitScreen(attached, "touch made.txt")

		elsewhere := tmux.NewWindow("api")
		for _, command := range []string{"open api", "next"} {
			tmux.Run("select-window", "-t", elsewhere.ID)
			// A note that there is no desktop on which to raise a window may come with it.
			if result := w.Perch(words(command)...); result.Code != 0 {
				w.T.Errorf("perch %s: %v", command, result)
			}
			if clients := slices.Collect(maps.Values(tmux.Clients())); !slices.Equal(clients, []string{api.Pane.ID}) {
				w.T.Errorf("after perch %s, clients are on %v", command, clients)
			}
		}
	})
}

func TestAnAmbiguousNameListsTheCandidatesAndDoesNothing(t *testing.T) {
	rig.Run(t, func(w *rig.World) {
		w.Daemon()
		list := w.Watch()
		var ids []string
		for _, name := range []string{"api", "api-docs"} {
			claude := w.Claude(name, "--name", name)
			claude.Say("do:bash")
			claude.Answer("1")
			ids = append(ids, string(list.Await(rig.PID(claude.PID), rig.State(agent.Done)).ID))
		}

		for _, command := range []string{"dismiss ap", "open ap", "attach ap", "wait ap --for done"} {
			exits(w, 1, words(command), ids...)
		}
		if rows := w.Ls().In(agent.GroupFinished); len(rows) != 2 {
			t.Errorf("still unseen: %+v", rows)
		}

		// A whole name wins over a longer one that it begins.
		exits(w, 0, words("dismiss api"))
		list.Await(rig.ID(agent.ID(ids[0])), rig.State(agent.Idle))
		exits(w, 0, words("wait api-d --for done"))
		exits(w, 0, []string{"dismiss", ids[1][:6]})
		list.Await(rig.ID(agent.ID(ids[1])), rig.State(agent.Idle))
	})
}

// Scripts rely on these names and types, so they are spelled out here rather than taken from the Go types.
// A new field breaks nobody.
func TestTheJSONKeepsItsFields(t *testing.T) {
	rig.Run(t, func(w *rig.World) {
		api := w.Claude("api")
		api.Say("/rename billing")
		api.Say("do:bash")
		w.Watch().Await(rig.State(agent.Waiting), rig.Detail("touch"))

		var snapshot struct {
			Agents []map[string]any `json:"agents"`
		}
		w.Check(json.Unmarshal([]byte(w.Must("perch", "ls", "--json")), &snapshot))
		if len(snapshot.Agents) != 1 {
			t.Fatalf("agents: %v", snapshot.Agents)
		}
		row := snapshot.Agents[0]
		want := map[string]any{
			"name": "billing", "named": true, "harness": "claude",
			"state": "waiting", "need": "approval", "detail": "Bash: touch made.txt", "group": "needs_you",
			"pid": float64(api.PID), "session_id": api.Entry().SessionID,
			"cwd": "/home/user/api", "repo": "api", "branch": "main", "owned": false,
			"place": map[string]any{"kind": "tmux", "target": "api:%0"},
		}
		for field, pattern := range map[string]string{
			"id": `^[0-9a-z]{8,}$`, "wait_id": `.`, "title": `.`, "since": `^\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(\.\d+)?Z$`,
		} {
			if text, _ := row[field].(string); !regexp.MustCompile(pattern).MatchString(text) {
				t.Errorf("%s is %#v, want a match for %s", field, row[field], pattern)
			}
		}
		if _, ok := row["accepts_input"].(bool); !ok {
			t.Errorf("accepts_input is %#v", row["accepts_input"])
		}
		for field, value := range want {
			if !reflect.DeepEqual(row[field], value) {
				t.Errorf("%s is %#v, want %#v", field, row[field], value)
			}
		}
	})
}
