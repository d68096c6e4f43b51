package notify

import (
	"bytes"
	"context"
	"errors"
	"log/slog"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"perch/core/agent"
	"perch/core/sys/run"
)

func TestTheLogHasEachOutcomeAndNoText(t *testing.T) {
	var log bytes.Buffer
	defer slog.SetDefault(slog.Default())
	slog.SetDefault(slog.New(slog.NewTextHandler(&log, &slog.HandlerOptions{Level: slog.LevelDebug})))

	row := asking("1", "private command")
	row.Title = "private task"
	a := compose("wait-1", []agent.Agent{row})
	quoting := &run.ExitError{Program: "push", Code: 3, Message: a.body}
	sender := &fakeSender{}
	out := &outbox{sender: sender, say: func(string) {}, showing: map[tag]alert{}}
	out.show(t.Context(), post{alert: a, news: true}, post{alert: a, news: true})
	a.press(a.buttons()[1].action, func(agent.Ask, bool) {}, nil)
	out.withdraw(t.Context(), a.tag)
	sender.err = errors.Join(quoting)
	out.show(t.Context(), post{alert: a, news: true})
	queue := eventQueue{command: []string{"push"}, setProblem: func(error) {}}
	queue.finish(delivery{event: event{Agent: row, Message: a.body}, err: quoting})

	for _, want := range []string{"posted", "replaced", "button=Deny", "withdrawn", "notification failed", "on_event failed", "exit status 3"} {
		if !strings.Contains(log.String(), want) {
			t.Errorf("the log lacks %q:\n%s", want, &log)
		}
	}
	if strings.Contains(log.String(), "private") {
		t.Errorf("the log has an agent's text:\n%s", &log)
	}
}

// fakeAdopter has on screen whatever it is told.
type fakeAdopter map[tag]handle

func (f fakeAdopter) handles() handles { return handles{ByTag: maps.Clone(f)} }

func (fakeAdopter) adopt(context.Context, handles) bool { return true }

func TestTheLedgerIsWrittenOnAChangeAndKeptWhileAnythingShows(t *testing.T) {
	showing := fakeAdopter{"wait-1": {ID: 7}}
	l := &ledger{path: filepath.Join(t.TempDir(), "alerts"), sender: showing}
	content := func() string {
		content, _ := os.ReadFile(l.path)
		return string(content)
	}
	l.record(nil)
	written := l.written
	l.record(nil)
	if l.written != written || !strings.Contains(content(), `"id":7`) {
		t.Errorf("written again, or not at all: %s", content())
	}
	showing["wait-1"] = handle{ID: 8}
	l.record(nil)
	if !strings.Contains(content(), `"id":8`) {
		t.Errorf("after a change: %s", content())
	}
	clear(showing)
	l.record(nil)
	if content() != "" {
		t.Errorf("with nothing on screen: %s", content())
	}
}
