package mux

import (
	"context"
	"testing"
)

func TestAGlanceAsksEachServerOnce(t *testing.T) {
	var listings Shared[int]
	calls := 0
	ask := func(ctx context.Context, server string) int {
		answer, _ := listings.Do(ctx, server, func(context.Context) (int, error) {
			calls++
			return calls, nil
		})
		return answer
	}
	glance := Glance(t.Context())
	got := [...]int{ask(glance, "a"), ask(glance, "b"), ask(glance, "a"), ask(t.Context(), "a"), ask(Glance(t.Context()), "a")}
	if want := [...]int{1, 2, 1, 3, 4}; got != want {
		t.Errorf("got %v, want %v", got, want)
	}
}
