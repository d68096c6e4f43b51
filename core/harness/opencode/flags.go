package opencode

import "perch/core/harness"

// launchFlags are those of OpenCode 1.19.
var launchFlags = harness.Flags{
	Switches:  "--print-logs --pure --mdns --auto --mini --no-replay",
	Lists:     "--cors",
	Named:     "-m --model --agent --log-level --port --hostname --mdns-domain --replay-limit",
	Unguarded: "--auto --yolo --dangerously-skip-permissions",
}
