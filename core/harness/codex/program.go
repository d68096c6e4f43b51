package codex

import "perch/core/harness"

// Program returns all that perch can do with Codex.
func Program(k harness.Kit) harness.Program {
	return harness.Program{
		Observer: newObserver(k.Table, k.UserHome, k.Version),
		Starter:  starter{UserHome: k.UserHome},
		Steering: harness.Steering{Driver: driver{}, Reader: reader{}, SessionVariable: threadVariable},
		JobDoor:  jobControl{Table: k.Table, UserHome: k.UserHome},
		Check:    examine(k.Settings),
	}
}
