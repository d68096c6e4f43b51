package agent

import "errors"

// Miss is proof that a jump did not land: it says what is on the screen, or has the keyboard, in place of the agent.
type Miss string

func (m Miss) Error() string { return string(m) }

// Missed reports whether err is a Miss.
func Missed(err error) bool {
	_, ok := errors.AsType[Miss](err)
	return ok
}
