package mux

import (
	"context"
	"fmt"
	"slices"

	"perch/core/agent"
)

// Confirmer is a pane that can say more of where a client is than Client.OnPane does.
type Confirmer interface {
	// Confirm answers as the function of that name does.
	Confirm(ctx context.Context, c Client) error
}

// Confirm returns nil if a client shows the pane and gives it the keyboard, and an agent.Miss if it does not.
// Any other error says why that cannot be told.
func Confirm(ctx context.Context, pane Pane, c Client) error {
	if confirmer, ok := pane.(Confirmer); ok {
		return confirmer.Confirm(ctx, c)
	}
	return ConfirmListed(ctx, pane, c)
}

// ConfirmListed is Confirm by the pane's list of clients alone.
func ConfirmListed(ctx context.Context, pane Pane, c Client) error {
	clients, err := pane.Clients(ctx)
	if err != nil || slices.ContainsFunc(clients, func(now Client) bool { return now.ID == c.ID && now.OnPane }) {
		return err
	}
	return Elsewhere(pane.Place().Kind)
}

// Elsewhere is the miss of a client that is not on the pane.
func Elsewhere(kind agent.PlaceKind) error {
	return agent.Miss(fmt.Sprintf("the %s client is not on its pane", kind))
}
