package codex

import "perch/core/harness"

// Program returns all that perch can do with Codex.
func Program(k harness.Kit) harness.Program {
	return harness.Program{
		Observer: NewObserver(k.Table, k.UserHome, k.Version),
		Starter:  Starter{UserHome: k.UserHome},
		Steering: harness.Steering{Driver: Driver{}, Reader: Reader{}, SessionVariable: ThreadVariable},
		JobDoor:  Jobs{Table: k.Table, UserHome: k.UserHome},
		Check:    examine(k.Settings),
	}
}
