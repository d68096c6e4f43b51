package notify

import (
	"context"
	"errors"
)

// chain shows each alert through the first of its senders that works, and withdraws it through the same one.
type chain struct {
	senders []sender
	shownBy map[key]int
}

func newChain(senders ...sender) *chain {
	return &chain{senders: senders, shownBy: map[key]int{}}
}

func (c *chain) show(ctx context.Context, p post) error {
	if i, ok := c.shownBy[p.key]; ok && !p.news {
		return c.senders[i].show(ctx, p)
	}
	var failures []error
	for i, s := range c.senders {
		if err := s.show(ctx, p); err != nil {
			failures = append(failures, err)
			continue
		}
		if before, ok := c.shownBy[p.key]; ok && before != i {
			_ = c.senders[before].withdraw(ctx, p.key) // The new one shows either way.
		}
		c.shownBy[p.key] = i
		return nil
	}
	return errors.Join(failures...)
}

func (c *chain) withdraw(ctx context.Context, k key) error {
	i, ok := c.shownBy[k]
	if !ok {
		return nil
	}
	delete(c.shownBy, k)
	return c.senders[i].withdraw(ctx, k)
}
