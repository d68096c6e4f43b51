package run

import "testing"

func TestABatchFileIsGivenNoCode(t *testing.T) {
	for _, c := range []struct {
		program, arg string
		allowed      bool
	}{
		{"claude.cmd", "fix the test, please", true},
		{"claude.CMD", "this & that", false},
		{"claude.bat", "%PATH%", false},
		{"claude.cmd", "two\nlines", false},
		{"claude.exe", `"this" & %that%`, true},
	} {
		if err := checkBatchArguments(c.program, []string{"--bg", c.arg}); (err == nil) != c.allowed {
			t.Errorf("%s %q: %v", c.program, c.arg, err)
		}
	}
}
