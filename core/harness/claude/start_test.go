package claude

import "testing"

func TestAFirstPromptThatSendWouldRefuseBecomesText(t *testing.T) {
	for prompt, want := range map[string]string{
		"/init now": `\/init now`, "/tools:a/b now": `\/tools:a/b now`, "/tmp/x is a path": "/tmp/x is a path", "Exit": " Exit.",
	} {
		if got := firstPrompt(prompt); got != want {
			t.Errorf("%q became %q, want %q", prompt, got, want)
		}
	}
}
