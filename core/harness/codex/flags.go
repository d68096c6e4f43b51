package codex

import "perch/core/harness"

// launchFlags are those of Codex 0.177.
var launchFlags = harness.Flags{
	Switches: `--strict-config --oss --approve-for-me --dangerously-bypass-approvals-and-sandbox --yolo --dangerously-bypass-hook-trust
		--search --no-alt-screen --no-daemon`,
	Valued: "-c --config --remote --add-dir",
	Named:  "--enable --disable --remote-auth-token-env -m --model --local-provider -p --profile -s --sandbox -a --ask-for-approval",
	Unguarded: `--dangerously-bypass-approvals-and-sandbox --yolo --dangerously-bypass-hook-trust --approve-for-me
		-a=never --ask-for-approval=never -s=danger-full-access --sandbox=danger-full-access`,
}
