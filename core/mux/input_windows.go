package mux

import "time"

// LastInput returns zero, since a console has no file to ask.
func LastInput(string) time.Time { return time.Time{} }
