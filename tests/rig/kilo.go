package rig

import "fmt"

// UseKilo puts Kilo on PATH, talking to the model and asking before a command.
func (w *World) UseKilo() {
	w.T.Helper()
	w.Install("kilo")
	for _, feature := range []string{"AUTOUPDATE", "MODELS_FETCH", "LSP_DOWNLOAD", "DEFAULT_PLUGINS", "SHARE", "SESSION_INGEST", "PRESENCE", "CODEBASE_INDEXING"} {
		w.Setenv("KILO_DISABLE_"+feature, "1")
	}
	w.Setenv("KILO_TELEMETRY_LEVEL", "off")
	// Its spinner and its watcher take most of a core.
	w.Setenv("KILO_EXPERIMENTAL_DISABLE_FILEWATCHER", "1")
	w.WriteFile(Home+"/.local/state/kilo/kv.json", `{"animations_enabled": false}`)
	// It tries to install a package as it starts, and does without it.
	w.Setenv("npm_config_registry", w.modelURL+"/npm/")
	w.WriteFile(Home+"/.config/kilo/kilo.json", fmt.Sprintf(`{
		"model": "rig/scripted", "small_model": "rig/scripted", "enabled_providers": ["rig"], "snapshot": false, "permission": {"bash": "ask"},
		"provider": {"rig": {"npm": "@ai-sdk/openai-compatible", "options": {"baseURL": "%s/v1", "apiKey": %q}, "models": {"scripted": {}}}}
	}`, w.modelURL, madeUpKey))
	w.OnFailure("Kilo's log", func() string { return output("cut", "-c-200", Home+"/.local/share/kilo/log/opencode.log") })
}
