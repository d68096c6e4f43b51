package mux

import "context"

// Typist is a pane that takes input. Only core/steer calls it.
type Typist interface {
	// Look returns the screen as it is now, never a shared or an earlier answer.
	Look(ctx context.Context) (Screen, error)
	// Type hands exactly these bytes to the program in this pane and in no other, whatever its clients show.
	// A Look always comes first. If it fails, or ctx ends first, they may yet arrive.
	Type(ctx context.Context, input string) error
}

// Reserver is a Typist that can turn away everybody else's keys, so that none comes between perch's look and its own.
type Reserver interface {
	// Reserve lasts until release is called or perch dies. A Look always comes first.
	Reserve(ctx context.Context) (release func(), err error)
}

// Attended is a Typist that cannot be reserved, and can say whether somebody could be typing in it.
type Attended interface {
	// Attended reports whether an attached terminal may have its keyboard on the pane.
	Attended(ctx context.Context) (bool, error)
}

// Screen is a pane's own screen, not a copy mode that covers it.
type Screen struct {
	// Capture is as from a Capturer.
	Capture string
	// Cursor is nil where the multiplexer does not tell.
	Cursor *Cursor
	// InputOff is set while the pane would not deliver this caller's input, and says how to turn it on.
	InputOff error
}

// Cursor is a place on the screen, counted from zero.
type Cursor struct{ Column, Row int }
