package watch

import (
	"errors"
	"log/slog"
	"strings"
	"sync"
	"testing"
	"time"

	"perch/core/agent"
	"perch/core/harness"
	"perch/core/store/state"
)

type sharedText struct {
	mu   sync.Mutex
	text strings.Builder
}

func (s *sharedText) Write(p []byte) (int, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.text.Write(p)
}

func (s *sharedText) String() string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.text.String()
}

var debugging = &slog.HandlerOptions{Level: slog.LevelDebug}

func TestTheDebugLogSaysOnceWhyARowHasEachStateAndNothingThatItSaid(t *testing.T) {
	log := &sharedText{}
	l := startLoop(t, Config{Log: slog.New(slog.NewTextHandler(log, debugging))})
	awaitEntry := func(entry string) {
		t.Helper()
		l.eventually(entry, func() bool { return strings.Contains(log.String(), entry) })
	}
	s := l.running("a", agent.Done, onTTY(1, 0, "a"))
	s.Why = "its log ends in a reply"
	s.Name = "secret name"
	for _, s.Detail = range []string{"a secret", "another secret"} {
		l.sight(s)
		l.await("a", func(a agent.Agent) bool { return a.Detail == s.Detail })
	}
	l.update(func(stored *state.State) { stored.See(time.Now(), "a") })
	awaitEntry(`state=idle need="" group=idle why="its log ends in a reply; you have seen it`)
	l.script(func() harness.Report { return harness.Report{Endings: map[agent.ID]harness.Ending{"a": harness.Moved}} })
	awaitEntry(`msg="row left the list" agent=a`)
	if got := log.String(); strings.Count(got, `state=done need="" group=finished why="its log ends in a reply"`) != 1 || strings.Contains(got, "secret") {
		t.Errorf("the log is:\n%s", got)
	}
}

func TestAProblemIsLoggedOnce(t *testing.T) {
	log := &sharedText{}
	l := startLoop(t, Config{Log: slog.New(slog.NewTextHandler(log, nil))})
	for _, source := range []string{"first", "second"} {
		l.SetProblem(source, errors.New("it broke"))
		l.eventually(source, func() bool { return strings.Contains(log.String(), "source="+source) })
	}
	if got := log.String(); strings.Count(got, `level=WARN msg=problem source=first message="it broke"`) != 1 {
		t.Errorf("the log is:\n%s", got)
	}
}

func TestTheLogDoesNotNameTheAgentOfAHeldMessage(t *testing.T) {
	if got := loggable(agent.Problem{Source: agent.HandedBack, Message: "the message for secret name is handed back"}); strings.Contains(got, "secret") {
		t.Errorf("the log gets %q", got)
	}
}

type hungDisk struct{ hang }

func (d hungDisk) Write(p []byte) (int, error) {
	d.wait()
	return len(p), nil
}

func TestALogThatDoesNotAnswerHoldsUpNoRow(t *testing.T) {
	h := newHang(t)
	l := startLoop(t, Config{Log: slog.New(slog.NewTextHandler(hungDisk{h}, debugging))})
	l.SetProblem("some part", errors.New("it broke"))
	l.goesOn(h)
}

func TestAProblemThatMayQuoteSomeoneIsLoggedWithoutItsText(t *testing.T) {
	for p, logged := range map[agent.Problem]bool{
		{Source: "on_event"}: false, {Source: "settings"}: false, {Source: "claude on box", Machine: "box"}: false,
		{Source: "remote box", Machine: "box"}: true, {Source: "tmux"}: true,
	} {
		p.Message = "words"
		if (loggable(p) == p.Message) != logged {
			t.Errorf("%+v is logged as %q", p, loggable(p))
		}
	}
}
