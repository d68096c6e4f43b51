package mux

import (
	"context"

	"golang.org/x/sync/singleflight"
)

// Shared lets callers who ask a server the same thing at the same time share one answer.
// The zero value is ready.
type Shared[T any] struct{ flights singleflight.Group }

// Do joins the call under way for key, or makes it. One caller giving up does not
// cancel it for the rest, so ask must have a deadline of its own.
func (s *Shared[T]) Do(ctx context.Context, key string, ask func(context.Context) (T, error)) (T, error) {
	answer := s.flights.DoChan(key, func() (any, error) { return ask(context.WithoutCancel(ctx)) })
	select {
	case result := <-answer:
		value, _ := result.Val.(T)
		return value, result.Err
	case <-ctx.Done():
		var none T
		return none, ctx.Err()
	}
}
