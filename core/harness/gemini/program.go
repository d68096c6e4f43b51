package gemini

import "perch/core/harness"

// Program returns all that perch can do with Gemini CLI.
func Program(k harness.Kit) harness.Program {
	return harness.Program{
		Observer: newObserver(k.Table, k.UserHome),
		Starter:  starter{UserHome: k.UserHome},
		Steering: harness.Steering{Driver: driver{}, Reader: reader{}},
	}
}
