package opencode

import "perch/core/harness"

var kilo = variant{name: "kilo", title: "Kilo", major: "7.", clientVariable: "KILO_CLIENT", hasGoals: true, asksAfterPlan: true}

var kiloSpec = harness.Spec{
	Name: kilo.name, Title: kilo.title,
	Processes: []string{"kilo", ".kilo"},
	OwnArgs:   spec.OwnArgs,
	Args: harness.Syntax{
		Valued:    spec.Args.Valued + " --worktree",
		NoSession: spec.Args.NoSession + " cloud config daemon dev-setup help profile remote roll-call worktree",
		Headless:  spec.Args.Headless,
	},
	Inspect: kilo.inspect,
	Home:    harness.Folder{Variable: spec.Home.Variable, Default: spec.Home.Default, Inside: kilo.name},
	Launch: harness.Launch{
		Markers:    []string{"KILO", "KILO_PID", "KILO_RUN_ID", "KILO_PROCESS_ROLE", "AGENT=1"},
		ResumeArgs: spec.Launch.ResumeArgs,
		Replaces:   spec.Launch.Replaces,
		Flags:      launchFlags,
		Access:     []string{"ANTHROPIC_API_KEY", "OPENAI_API_KEY", "KILO_API_KEY", "KILO_CONFIG"},
	},
	Driver: driver{kilo},
	Watch:  func(dir string) harness.Home { return newHome(kilo, dir) },
}

// Kilo returns all that perch can do with Kilo.
func Kilo(k harness.Kit) harness.Program {
	program := kiloSpec.Program(k)
	program.Reader = reader{kilo}
	return program
}
