package claude

import "perch/core/harness"

// Program returns all that perch can do with Claude Code.
func Program(k harness.Kit) harness.Program {
	jobs := jobControl{Table: k.Table, UserHome: k.UserHome}
	return harness.Program{
		Observer: newObserver(k.Table, k.UserHome, ownFolder()...),
		Starter:  starter{Runner: k.Runner, UserHome: k.UserHome},
		Steering: harness.Steering{
			Driver: driver{}, Reader: reader{}, Jobs: jobs, Stopper: jobs, Replayer: replayer{Table: k.Table, Runner: k.Runner},
		},
		JobDoor:         jobs,
		TerminalAdvice:  "In Claude Code, the left arrow on an empty prompt moves the session to the background, where perch can open it",
		NestingVariable: "CLAUDECODE",
		TakesFolders:    true,
	}
}
