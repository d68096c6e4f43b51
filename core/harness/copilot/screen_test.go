package copilot

import (
	"testing"

	"perch/core/harness/harnesstest"
)

func TestScreens(t *testing.T) {
	harnesstest.CheckScreens(t, driver{}, map[string]string{
		"idle":          `box ""`,
		"working":       `box "" busy`,
		"draft":         `box "hello\nthere"`,
		"folded":        `box "hello\n[Paste #1 - 40 lines]" folded`,
		"shell":         `box "! Execute shell command" busy`,
		"sidebar":       `other`,
		"trust":         `dialog "/home/user/proj": >Yes/trust | Yes, and r/ | No (Esc)/deny`,
		"approval":      `prompt "touch made.txt": >Yes/allow | Yes, and d/ | No, and te/deny`,
		"approval3text": `prompt "touch made.txt": Yes/allow | Yes, and d/ | >No, and te/deny[not now]`,
		"create":        `prompt "": >Yes/allow | Yes, and d/ | No, and te/deny`,
		"question":      `prompt "": >Red/answer | Blue/answer | Other (typ/answer`,
		"othertext":     `prompt "": Red/answer | Blue/answer | >Other (typ/answer[mauve]`,
		"form3t":        `prompt "": >✓a/answer | b/answer | Other (typ/answer`,
		"form4t":        `prompt "": >Type your /answer[bob]`,
	})
}
