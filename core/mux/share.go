package mux

import (
	"context"
	"sync"

	"golang.org/x/sync/singleflight"
)

// Shared lets callers who ask a server the same thing at the same time share one answer.
// The zero value is ready.
type Shared[T any] struct{ flights singleflight.Group }

// Do joins the call under way for key, or makes it. One caller giving up does not
// cancel it for the rest, so ask must have a deadline of its own.
func (s *Shared[T]) Do(ctx context.Context, key string, ask func(context.Context) (T, error)) (T, error) {
	if kept, ok := ctx.Value(cacheKey{}).(*sync.Map); ok {
		once, _ := kept.LoadOrStore(request[T]{s, key}, sync.OnceValues(func() (T, error) { return s.join(ctx, key, ask) }))
		return once.(func() (T, error))()
	}
	return s.join(ctx, key, ask)
}

func (s *Shared[T]) join(ctx context.Context, key string, ask func(context.Context) (T, error)) (T, error) {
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

type cacheKey struct{}

type request[T any] struct {
	to  *Shared[T]
	key string
}

// WithCache returns a context in which each shared call is made once. It is for brief work that changes nothing.
func WithCache(ctx context.Context) context.Context {
	return context.WithValue(ctx, cacheKey{}, &sync.Map{})
}
