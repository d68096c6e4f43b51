package copilot

import "perch/core/harness"

// launchFlags are those of Copilot CLI 1.0.102, which takes a prompt only as the value of a flag.
var launchFlags = harness.Flags{
	Valued: "--add-dir --log-dir --plugin-dir --extension-sdk-path --additional-mcp-config --mcp-github-auth --share --usage-output-file",
	Lists:  "--allow-tool --deny-tool --available-tools --excluded-tools --secret-env-vars --allow-url --deny-url",
	Named: `--model --reasoning-effort --context --auto-tier --agent --log-level --stream --mode --mouse --bash-env
		--max-autopilot-continues --max-ai-credits --disable-mcp-server --enable-mcp-server --add-github-mcp-tool
		--add-github-mcp-toolset --dynamic-retrieval --allow-tool --deny-tool --available-tools --excluded-tools --secret-env-vars`,
	Unguarded: "--allow-all --yolo --allow-all-tools --allow-all-paths --allow-all-urls",
}
