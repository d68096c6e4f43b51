package opencode

import (
	"testing"

	"perch/core/harness/harnesstest"
)

func TestScreens(t *testing.T) {
	const buttons = `>Allow once/allow | Allow alwa/ | Reject/deny`
	harnesstest.CheckScreens(t, driver{}, map[string]string{
		"idle":           `box ""`,
		"wide":           `box ""`,
		"working":        `box "" busy`,
		"draft":          `box "hello\nthere"`,
		"folded":         `box "[Pasted ~40 lines] hello\n" folded`,
		"shell":          `box "!"`,
		"palette":        `other`,
		"approval":       `prompt "echo one >a.txt\necho two | tee b.txt": ` + buttons,
		"approval2":      `prompt "echo one >a.txt\necho two | tee b.txt": Allow once/allow | >Allow alwa/ | Reject/deny`,
		"wideapproval":   `prompt "touch made.txt": ` + buttons,
		"narrowapproval": `prompt "touch made.txt": ` + buttons,
		"outside":        `prompt "": ` + buttons,
		"always":         `prompt "": >Confirm/ | Cancel/answer`,
		"subreject":      `prompt "": >Reject/submit[]`,
		"question":       `prompt "": >Red/answer | Blue/answer | Type your /answer`,
		"own":            `prompt "": Red/answer | Blue/answer | >Type your /answer[]`,
		"owntext":        `prompt "": Red/answer | Blue/answer | >Type your /answer[mauve]`,
		"set2t":          `prompt "": >✓S/answer | L/answer | Type your /answer`,
		"review":         `prompt "": >Submit/submit`,
	})
}
