package other

import "perch/core/store/config"

// shipped is the programs that need no entry in the settings. Only those that have been run have patterns.
func shipped() []config.Program {
	return []config.Program{
		{Name: "aider", Processes: []string{"aider"}},
		{Name: "amp", Processes: []string{"amp"}},
		{
			Name: "crush", Processes: []string{"crush"},
			Working: config.Signs{Screen: `^ esc (press again to )?cancel •`}, Waiting: config.Signs{Screen: `│ +(?P<detail>Permission Required) ╱`},
		},
		{Name: "cursor", Processes: []string{"cursor-agent", "agent"}, Command: `cursor-agent`},
		// A tool for database migrations has the same name.
		{Name: "goose", Processes: []string{"goose"}, Command: `goose(\.exe)?($| (session|s|run|projects?|ps?)( |$))`},
		{Name: "pi", Processes: []string{"pi"}, Working: config.Signs{Screen: `^── \S Working`}},
		{Name: "qwen", Processes: []string{"qwen"}, Working: config.Signs{Title: `◐\S* Qwen`}, Waiting: config.Signs{Title: `✳\S* Qwen`}},
	}
}

// Shipped returns their names.
func Shipped() (names []string) {
	for _, p := range shipped() {
		names = append(names, p.Name)
	}
	return names
}
