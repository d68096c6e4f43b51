package opencode

import (
	"slices"
	"strings"
)

// kind is what a process is for.
type kind int

const (
	terminal kind = iota
	oneShot
	// client is a terminal for the sessions of a server.
	client
	// other is a server or a subcommand, and has no row.
	other
)

// role is what a process's arguments say.
type role struct {
	kind kind
	// session is the one that it was told to resume.
	session string
}

func roleOf(args []string) (r role) {
	var command string
	var remote, forked bool
	for i := 0; i < len(args) && args[i] != "--"; i++ {
		flag, value, joined := strings.Cut(args[i], "=")
		if !joined && takesValue(flag) && i+1 < len(args) {
			i++
			value = args[i]
		}
		switch {
		case flag == "-h", flag == "--help", flag == "-v", flag == "--version":
			return role{kind: other}
		case flag == "-s", flag == "--session":
			r.session = value
		case command == "" && !strings.HasPrefix(flag, "-"):
			command = flag
		}
		remote, forked = remote || flag == "--attach", forked || flag == "--fork"
	}
	switch {
	case command == "run" && !remote:
		r.kind = oneShot
	case command == "attach":
		r.kind = client
	case isSubcommand(command):
		r.kind = other
	}
	if forked {
		r.session = ""
	}
	return r
}

func takesValue(flag string) bool {
	return slices.Contains(strings.Fields("-s --session -m --model --prompt --agent --log-level --port --hostname --mdns-domain --cors --replay-limit"), flag)
}

// isSubcommand goes by a list, since any other word is the folder to work in.
func isSubcommand(word string) bool {
	return slices.Contains(strings.Fields(`run serve web acp completion mcp debug providers auth console agent upgrade uninstall
		models stats export import github pr session plugin plug db generate`), word)
}
