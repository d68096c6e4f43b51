package claude

import "perch/core/harness"

// launchFlags are those of Claude Code 2.1.358.
var launchFlags = harness.Flags{
	Switches: `--allow-account-switch --allow-dangerously-skip-permissions --ax-screen-reader --bare --brief --chrome --no-chrome
		--dangerously-skip-permissions --disable-slash-commands --exclude-dynamic-system-prompt-sections --ide --restricted
		--safe-mode --strict-mcp-config --verbose`,
	Valued: `--agents --append-system-prompt --append-system-prompt-file --system-prompt --system-prompt-file --debug-file --plugin-dir
		--plugin-url --remote-control --remote-control-session-name-prefix --settings`,
	Lists: "--add-dir --allowedTools --allowed-tools --disallowedTools --disallowed-tools --tools --betas --mcp-config",
	Named: `--agent --autocompact -d --debug --effort --fallback-model --model --permission-mode --prompt-suggestions --setting-sources
		--system-prompt-snapshot --teammate-mode --allowedTools --allowed-tools --disallowedTools --disallowed-tools --tools --betas`,
	Unguarded: "--dangerously-skip-permissions --allow-dangerously-skip-permissions --permission-mode=bypassPermissions",
}
