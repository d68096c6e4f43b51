package mux

import (
	"context"
	"errors"
	"log/slog"
	"slices"
	"strings"
	"testing"
)

func TestACacheAsksEachServerOnce(t *testing.T) {
	var listings Shared[int]
	calls := 0
	ask := func(ctx context.Context, server string) int {
		answer, _ := listings.Do(ctx, server, func(context.Context) (int, error) {
			calls++
			return calls, nil
		})
		return answer
	}
	cached := WithCache(t.Context())
	got := [...]int{ask(cached, "a"), ask(cached, "b"), ask(cached, "a"), ask(t.Context(), "a"), ask(WithCache(t.Context()), "a")}
	if want := [...]int{1, 2, 1, 3, 4}; got != want {
		t.Errorf("got %v, want %v", got, want)
	}
}

// refusing returns Windows on a server that answers its calls in turn: "" makes a pane, and any other is a refusal.
func refusing(calls *[]string, answers ...string) Windows {
	return Windows{
		Refused: func(err error) bool { return err != nil },
		Run: func(_ context.Context, args ...string) (string, error) {
			*calls = append(*calls, strings.Join(args, " "))
			if answer := answers[len(*calls)-1]; answer != "" {
				return "", errors.New(answer)
			}
			return "made %1\n", nil
		},
	}
}

func TestAWindowThatCannotOpenGivesTheRealReason(t *testing.T) {
	for want, answers := range map[string][]string{
		"":                {"no session", "duplicate session: perch", ""},
		"no such program": {"no session", "no such program", "no session"},
		"no more ptys":    {"no more ptys", "duplicate session: perch", "no more ptys"},
	} {
		_, err := refusing(new([]string), answers...).Open(t.Context(), "title", []string{"a", "b"})
		if (err == nil) != (want == "") || err != nil && err.Error() != want {
			t.Errorf("the answers %q gave %v", answers, err)
		}
	}
}

func TestAPaneIsTaggedEvenWhereItCannotRemain(t *testing.T) {
	var calls []string
	tab := Tab{Tag: "abc", Panes: []Tile{{Argv: []string{"a", "b"}, Share: 1}}}
	if _, err := refusing(&calls, "", "bad value: failed", "", "").OpenTab(t.Context(), tab); err != nil {
		t.Fatal(err)
	}
	if !slices.Contains(calls, "set-option -p -t %1 @perch_layout abc") {
		t.Errorf("the calls were %q", calls)
	}
}

func TestARequestThatKeepsFailingIsLoggedOnce(t *testing.T) {
	var log strings.Builder
	defer slog.SetDefault(slog.Default())
	slog.SetDefault(slog.New(slog.NewTextHandler(&log, nil)))
	for _, err := range []error{errors.New("hung"), errors.New("hung"), nil, errors.New("hung"), nil} {
		LogRequest("tuios", "/socket", "hello", err)
	}
	if got := strings.Count(log.String(), "request=hello err=hung"); got != 2 {
		t.Errorf("two spells of failure gave %d entries:\n%s", got, &log)
	}
}

func TestAWindowNameThatTmuxRefusesIsChanged(t *testing.T) {
	var name string
	w := Windows{
		Refused: func(err error) bool { return err != nil },
		Run: func(_ context.Context, args ...string) (string, error) {
			name = args[slices.Index(args, "-n")+1]
			if strings.ContainsAny(name, ".:") {
				return "", errors.New("tmux: invalid window name: " + name)
			}
			return "made %1\n", nil
		},
	}
	if pane, err := w.Open(t.Context(), "example.com", nil); pane != "%1" || name != "example_com" || err != nil {
		t.Errorf("made %q called %q, error %v", pane, name, err)
	}
}
