package gemini

import "perch/core/harness"

// launchFlags are those of Gemini CLI 0.72.
var launchFlags = harness.Flags{
	Switches:  "-d --debug --skip-trust -s --sandbox -y --yolo --screen-reader --raw-output --accept-raw-output-risk",
	Valued:    "--policy --admin-policy --include-directories",
	Named:     "-m --model --approval-mode -o --output-format --allowed-mcp-server-names --allowed-tools -e --extensions",
	Unguarded: "-y --yolo --approval-mode=yolo",
}
