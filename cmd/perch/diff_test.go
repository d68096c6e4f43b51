package main

import "testing"

func TestAPatchCannotActOnATerminal(t *testing.T) {
	const patch = "diff --git a/a b/a\n--- a/a\n@@ -1 +1 @@\n--- x\r\n+\x1b]0;title\ay\r-z\n"
	for coloured, want := range map[bool]string{
		false: "diff --git a/a b/a\n--- a/a\n@@ -1 +1 @@\n--- x\n+]0;titley -z\n",
		true:  "\x1b[1mdiff --git a/a b/a\x1b[m\n\x1b[1m--- a/a\x1b[m\n\x1b[36m@@ -1 +1 @@\x1b[m\n\x1b[31m--- x\x1b[m\n\x1b[32m+]0;titley -z\x1b[m\n",
	} {
		if got := readablePatch(patch, coloured); got != want {
			t.Errorf("got %q", got)
		}
	}
}
