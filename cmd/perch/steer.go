package main

import (
	"os"

	"perch/core/act"
	"perch/core/act/steer"
	"perch/core/harness"
)

// steerer acts for this process, and so for any agent that it runs under. A server of others' requests clears Caller.
func (a *app) steerer() act.Steerer {
	return act.Steerer{Caller: os.Getpid(), Remote: a.far(), Gate: steer.Gate{
		Table: a.table, Muxes: a.muxes, Runner: a.runner, Programs: partsByName(a, func(p harness.Program) harness.Steering { return p.Steering }),
		List: a.freshList, LockFolder: a.address.SharedFolder, Notice: a.say,
	}}
}
