package harness

import (
	"testing"
	"time"
)

func TestTheQuestionThatAReplyEndsIn(t *testing.T) {
	for reply, want := range map[string]string{
		"Fixed the parser.\n\nAll 12 tests pass. Want me to commit this?\n":           "Want me to commit this?",
		"Done. **Should I also update `a.b?.c` in [the docs](https://x.io/?a=1)?**":   "Should I also update `a.b?.c` in the docs?",
		"It works. Keep v1.2, e.g. Redis? Or drop it?":                                "Keep v1.2, e.g. Redis? Or drop it?",
		"Ready! **Shall I push?** 🚀":                                                  "Shall I push? 🚀",
		"Delete the branch? (y/n)":                                                    "Delete the branch?",
		"Renamed. Did you mean \"main?\"":                                             "Did you mean \"main?\"",
		"“Shall I go on?”":                                                            "“Shall I go on?”",
		"Can you open https://localhost:3000/login?":                                  "Can you open https://localhost:3000/login?",
		"```go\nx := 1\n```\nIs that what you meant?\n\n---":                          "Is that what you meant?",
		"Would you like me to move the remaining handlers to the new\nrouter too?":    "Would you like me to move the remaining handlers to the new router too?",
		"Two ways. Which do you prefer?\n\n1. **Redis**\n   Fast.\n2. Files\n  - big": "Which do you prefer?",
		"How should I go on?\n\n**A)** Revert\n**B)** Patch":                          "How should I go on?",
		"Would you like me to:\n- add tests\n- open a PR?":                            "Would you like me to: add tests / open a PR?",
		"Two things:\n1. Which port?\n2. Which database?\n   - Postgres\n   - SQLite": "Which database?",
		"修改完成。需要我提交吗？":                                                                "需要我提交吗？",
		"修正しました。コミットしますか。":                                                            "コミットしますか。",
		"تم. هل أتابع؟":                                                               "هل أتابع؟",
		"Έγινε. Να συνεχίσω;":                                                         "Να συνεχίσω;",
		"Listo. ¿Sigo?":                                                               "¿Sigo?",
		"C'est fait. Je continue\u00a0?":                                              "Je continue ?",

		"":                                              "",
		"?":                                             "",
		"Why did it fail? The path was wrong.":          "",
		"Shall I?\n\nI went ahead anyway.":              "",
		"The type is now `String?`":                     "",
		"Try:\n```\nok?\n```":                           "",
		"````md\n```\nok?":                              "",
		"Run:\n\n    grep colou?":                       "",
		"See https://x.io/search?":                      "",
		"The dialog now says \"Are you sure?\"":         "",
		"It prints:\n\"Are you sure?\"":                 "",
		"The issue reads:\n> Can we drop this?":         "",
		"## What changed?\n- the parser\n- the tests":   "",
		"**Why did it fail?**\n- the path was wrong":    "",
		"Checked:\n- Does it build?\n- All tests pass.": "",
		"git status shows it as ??":                     "",
	} {
		if got := ClosingQuestion(reply); got != want {
			t.Errorf("%q asks %q, want %q", reply, got, want)
		}
	}
}

func TestOnlyAFinishedReplyAsks(t *testing.T) {
	var f Fold
	at := time.Now()
	f.Replied(at, "Done.\nCommit it?")
	f.Finished(at)
	var row Sighting
	f.Outcome.ApplyTo(&row)
	if row.Asks != "Commit it?" || row.Detail != "Done." {
		t.Errorf("it asks %q after %q", row.Asks, row.Detail)
	}
	f.Failed(at, "no network")
	failed := f.Outcome
	f.TurnBegan(at)
	f.Finished(at)
	if failed.Asks != "" || f.Outcome.Asks != "" {
		t.Errorf("a failure asks %q, and the next turn %q", failed.Asks, f.Outcome.Asks)
	}
}

func FuzzClosingQuestion(f *testing.F) {
	f.Add("a:\n1. **b?** `c`\n```\n")
	f.Fuzz(func(_ *testing.T, reply string) { ClosingQuestion(reply) })
}
