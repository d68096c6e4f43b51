package rig

import "path/filepath"

// UseGemini installs Gemini CLI, with its settings under home, and points all that starts from now on at the model.
// Folders are trusted only where GEMINI_CLI_TRUST_WORKSPACE says so.
func (w *World) UseGemini(home string) {
	w.T.Helper()
	w.Install("gemini")
	w.Setenv("GEMINI_API_KEY", madeUpKey)
	w.Setenv("GOOGLE_GEMINI_BASE_URL", w.modelURL)
	w.WriteFile(filepath.Join(home, ".gemini", "settings.json"), `{
		"security": {"auth": {"selectedType": "gemini-api-key"}},
		"general": {"enableAutoUpdate": false, "enableAutoUpdateNotification": false},
		"privacy": {"usageStatisticsEnabled": false}, "telemetry": {"enabled": false}}`)
}
