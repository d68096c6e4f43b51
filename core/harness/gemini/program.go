package gemini

import "perch/core/harness"

// Program returns all that perch can do with Gemini CLI.
func Program(k harness.Kit) harness.Program {
	return harness.Program{
		Observer: NewObserver(k.Table, k.UserHome),
		Starter:  Starter{UserHome: k.UserHome},
		Steering: harness.Steering{Driver: Driver{}, Reader: Reader{}},
	}
}
