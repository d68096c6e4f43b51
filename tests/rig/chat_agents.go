package rig

import "fmt"

// UseCopilot puts Copilot CLI on PATH, talking to the model, with its files in that folder.
func (w *World) UseCopilot(home string) {
	w.T.Helper()
	w.Install("copilot")
	for name, value := range map[string]string{
		"COPILOT_HOME": home, "COPILOT_OFFLINE": "true", "COPILOT_AUTO_UPDATE": "false",
		"COPILOT_PROVIDER_BASE_URL": w.modelURL + "/v1", "COPILOT_PROVIDER_API_KEY": madeUpKey, "COPILOT_MODEL": "scripted",
	} {
		w.Setenv(name, value)
	}
	w.OnFailure("Copilot CLI's events", func() string { return output("sh", "-c", `cut -c-300 "$0"/session-state/*/events.jsonl`, home) })
}

// UseOpenCode puts OpenCode on PATH, talking to the model and asking before a command, with its files under that folder.
func (w *World) UseOpenCode(data string) {
	w.T.Helper()
	w.Install("opencode")
	w.Setenv("XDG_DATA_HOME", data)
	for _, feature := range []string{"AUTOUPDATE", "MODELS_FETCH", "LSP_DOWNLOAD", "DEFAULT_PLUGINS", "SHARE"} {
		w.Setenv("OPENCODE_DISABLE_"+feature, "1")
	}
	// Its spinner and its watcher take most of a core.
	w.Setenv("OPENCODE_EXPERIMENTAL_DISABLE_FILEWATCHER", "1")
	w.WriteFile(Home+"/.local/state/opencode/kv.json", `{"animations_enabled": false}`)
	// It tries to install a package as it starts, and does without it.
	w.Setenv("npm_config_registry", w.modelURL+"/npm/")
	w.WriteFile(Home+"/.config/opencode/opencode.json", fmt.Sprintf(`{
		"model": "rig/scripted", "small_model": "rig/scripted", "enabled_providers": ["rig"], "snapshot": false, "permission": {"bash": "ask"},
		"provider": {"rig": {"npm": "@ai-sdk/openai-compatible", "options": {"baseURL": "%s/v1", "apiKey": %q}, "models": {"scripted": {}}}}
	}`, w.modelURL, madeUpKey))
	w.OnFailure("OpenCode's log", func() string { return output("cut", "-c-200", data+"/opencode/log/opencode.log") })
}
