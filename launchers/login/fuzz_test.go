package login

import (
	"encoding/xml"
	"errors"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"perch/core/host/script"
	"perch/core/sys/fuzztest"
)

// A path is refused, or read back as it was written.
func FuzzItem(f *testing.F) {
	fuzztest.Seed(f, fuzztest.Awkward()...)
	fuzztest.Seed(f, "usr/bin/perch", "my apps/it's \"$a\" `b`/perch", "Exec=/usr/bin/env \"/a b\" c\nHidden=false", "Exec=/usr/bin/env  x", "<key>ProgramArguments</key><string>a</string>")
	f.Fuzz(func(t *testing.T, s string) {
		if program, _ := (desktopEntry{}).program([]byte(s)); strings.Contains(program, "\n") {
			t.Errorf("the program %q spans lines", program)
		}
		if program, err := (launchAgent{}).program([]byte(s)); err != nil && program != "" {
			t.Errorf("%q comes with %v", program, err)
		}
		path := "/" + s
		if unwritable(path) {
			if (fileItem{path: filepath.Join(t.TempDir(), "item"), format: launchAgent{}}).TurnOn(path) == nil {
				t.Errorf("%q was written", path)
			}
			return
		}
		if entry, err := (desktopEntry{}).compose(path); err == nil {
			if got, err := (desktopEntry{}).program(entry); err != nil || got != path || !utf8.Valid(entry) {
				t.Errorf("%q, %v from %s", got, err, entry)
			}
		}
		if plist, err := (launchAgent{}).compose(path); err == nil {
			var parsed struct {
				Listed []string `xml:"dict>array>string"`
			}
			got, err := launchAgent{}.program(plist)
			if err = errors.Join(err, xml.Unmarshal(plist, &parsed)); err != nil || got != path || !slices.Equal(parsed.Listed, []string{label, path}) {
				t.Errorf("%q, %q, %v from %s", got, parsed.Listed, err, plist)
			}
		}
	})
}

// The line that a person is told to paste names the program as one word. The host's language quotes as a shell does.
func FuzzAdvice(f *testing.F) {
	fuzztest.Seed(f, fuzztest.Awkward()...)
	fuzztest.Seed(f, `a\b`)
	f.Fuzz(func(t *testing.T, name string) {
		path := "/" + name
		_, line, _ := strings.Cut(Advice(func(string) string { return "sway" }, path), "\n")
		words, err := script.Parse(line, func(string) string { return "" })
		if !unwritable(path) && (err != nil || len(words) != 1 || !slices.Equal(words[0], script.Line{"exec", path})) {
			t.Errorf("%s is read as %q, %v", line, words, err)
		}
	})
}
