package rig

import "fmt"

// UseQwen puts Qwen Code on PATH, talking to the model and asking before a command.
func (w *World) UseQwen() {
	w.T.Helper()
	w.Install("node")
	w.Install("qwen")
	w.Setenv("OPENAI_API_KEY", madeUpKey)
	w.Setenv("OPENAI_BASE_URL", w.modelURL+"/v1")
	w.Setenv("OPENAI_MODEL", "scripted")
	// Its memory and its suggestions would put the conversation to the model again.
	w.WriteFile(Home+"/.qwen/settings.json", `{
		"security": {"auth": {"selectedType": "openai"}}, "general": {"enableAutoUpdate": false}, "privacy": {"usageStatisticsEnabled": false},
		"tools": {"approvalMode": "default", "useRipgrep": false}, "ui": {"enableFollowupSuggestions": false},
		"memory": {"enableManagedAutoMemory": false, "enableManagedAutoDream": false}}`)
	w.OnFailure("Qwen Code's chats", func() string {
		return output("sh", "-c", `grep -hv _snapshot "$0"/.qwen/projects/*/chats/*.jsonl | tail -n 12 | cut -c150-900`, Home)
	})
}

// UsePi puts Pi on PATH, talking to the model.
func (w *World) UsePi() {
	w.T.Helper()
	w.Install("node")
	w.Install("pi")
	w.Setenv("PI_OFFLINE", "1")
	w.WriteFile(Home+"/.pi/agent/models.json", fmt.Sprintf(
		`{"providers": {"rig": {"baseUrl": "%s/v1", "api": "openai-completions", "apiKey": %q, "models": [{"id": "scripted"}]}}}`, w.modelURL, madeUpKey))
	// A retry stays due for as long as a story looks at it.
	w.WriteFile(Home+"/.pi/agent/settings.json", `{"defaultProvider": "rig", "defaultModel": "scripted", "retry": {"baseDelayMs": 60000}}`)
	w.OnFailure("Pi's sessions", func() string { return output("sh", "-c", `tail -n 8 "$0"/.pi/agent/sessions/*/* | cut -c-400`, Home) })
}

// UseCline puts the Cline CLI on PATH, talking to the model.
func (w *World) UseCline() {
	w.T.Helper()
	w.Install("cline")
	w.Setenv("CLINE_NO_AUTO_UPDATE", "1")
	w.Setenv("CLINE_DISABLE_CLINE_PASS_NOTICE", "1")
	// Under an editor it takes its provider from these.
	w.Setenv("CLINE_PROVIDER", "openai-compatible")
	w.Setenv("CLINE_API_KEY", madeUpKey)
	w.Must("cline", "auth", "--provider", "openai-compatible", "--apikey", madeUpKey, "--modelid", "scripted", "--baseurl", w.modelURL+"/v1")
	w.OnFailure("Cline's sessions", func() string {
		return output("sh", "-c", `grep -E '"(status|pid|text)":' "$0"/.cline/data/sessions/*/* | cut -c-250`, Home)
	})
}
