package harness

import (
	"perch/core/store/config"
	"perch/core/sys/doctor"
	"perch/core/sys/proc"
	"perch/core/sys/run"
)

// Kit is what a program's package is given to make its Program.
type Kit struct {
	Table  proc.Table
	Runner run.Runner
	// UserHome is the home folder, and Version perch's own.
	UserHome, Version string
	// Settings must not be read while the Program is being made: the words that they may use come from it.
	Settings *config.File
}

// Program is all that an agent program offers. Only the Observer is required.
type Program struct {
	Observer Observer
	Starter  Starter
	Steering
	// JobDoor leads to its background rows. The gate types into those only through Steering.Jobs.
	JobDoor Jobs
	// TerminalAdvice says how a session outside a multiplexer can be reached.
	TerminalAdvice string
	// NestingVariable makes it take a new terminal for part of the session that opened that.
	NestingVariable string
	// TakesFolders is set when its observer watches the config folders that the settings name.
	TakesFolders bool
	// Check adds lines to `perch doctor`.
	Check doctor.Check
}

// Steering is what it takes to read from a program's sessions and write to them. Any part may be nil.
type Steering struct {
	Driver   Driver
	Reader   Reader
	Jobs     Jobs
	Replayer Replayer
	Stopper  JobStopper
	// SessionVariable names a session to its tools, where a shared server runs them and so their ancestors do not.
	SessionVariable string
}
