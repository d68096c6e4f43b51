// Package opencode watches OpenCode through the log and the database that all its processes share.
// Neither is a published interface, so unknown lines and fields are passed over.
package opencode

import (
	"path/filepath"
	"time"

	"perch/core/harness"
)

var spec = harness.Spec{
	Name: "opencode", Title: "OpenCode",
	// Installers add a dot to the name.
	Processes: []string{"opencode", ".opencode"},
	// A launcher may give it any name as its first argument.
	OwnArgs: func(argv []string) ([]string, bool) { return argv[1:], true },
	Args: harness.Syntax{
		Valued: "-s --session -m --model --prompt --agent --log-level --port --hostname --mdns-domain --cors --replay-limit",
		// Any other word is the folder to work in. With --attach, `run` only passes a message to a server.
		NoSession: "serve web acp completion mcp debug providers auth console agent upgrade uninstall models stats " +
			"export import github pr session plugin plug db generate --attach -h --help -v --version",
		Headless: "run",
	},
	Home: harness.Folder{Variable: "XDG_DATA_HOME", Default: filepath.Join(".local", "share"), Inside: "opencode"},
	// It takes neither a name nor an id for a new session.
	Launch: harness.Launch{
		Markers:    []string{"OPENCODE", "OPENCODE_PID", "AGENT=1"},
		ResumeArgs: func(c harness.Conversation) []string { return harness.Flag("--session", c.ID) },
		Replaces:   []string{"--session", "-s", "--continue", "-c", "--prompt", "--fork"},
		Flags:      launchFlags,
		Access:     []string{"ANTHROPIC_API_KEY", "OPENAI_API_KEY", "OPENCODE_CONFIG"},
	},
	Driver: driver{},
	Watch:  func(dir string) harness.Home { return newHome(dir) },
}

// Program returns all that perch can do with OpenCode.
func Program(k harness.Kit) harness.Program {
	program := spec.Program(k)
	program.Reader = reader{}
	return program
}

// isClient reports whether a process is a terminal for the sessions of a server.
func isClient(args harness.Args) bool { return args.Has("attach") }

// resumed returns the session that a process was told to continue, if any.
func resumed(args harness.Args) string {
	if args.Has("--fork") {
		return ""
	}
	return args.Value("-s --session")
}

// driver implements harness.Driver.
type driver struct{}

// escape is Esc in the kitty keyboard protocol. Two plain ones that are read together would be Alt-Esc.
const escape harness.Key = "\x1b[27u"

// submitBox is Alt with the keypad's Enter, in the kitty keyboard protocol. In OpenCode 1.19 the text widget itself
// submits on it, while approvals and questions answer only to the main Enter.
const submitBox harness.Key = "\x1b[57414;3u"

// Keys implements harness.Driver.
func (driver) Keys() harness.Keys {
	return harness.Keys{
		Submit: harness.Enter, Interrupt: []harness.Key{escape, escape}, Cancel: escape, Quit: ":q",
		// A new prompt takes keys at once, but one that has been answered stays on show until OpenCode's server confirms it.
		Linger: 500 * time.Millisecond,
		Rules: []harness.TextRule{
			// A space in front would not do: a long paste is trimmed.
			{Command: true, Matches: harness.IsSlashCommand, Refusal: "OpenCode would run text that starts with /word as a command"},
			{Command: true, Matches: harness.IsExitWord, Refusal: "OpenCode would exit on that word"},
			{Matches: harness.CapturesEnter, After: " "},
		},
	}
}
