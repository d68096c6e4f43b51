package doctor

import (
	"strings"
	"testing"

	"perch/core/sys/fuzztest"
)

func FuzzRedact(f *testing.F) {
	fuzztest.Seed(f, fuzztest.Awkward()...)
	fuzztest.Seed(f, "/home/robin/a, /tmp/x-robin/robin", `C:\Users\Robin`, "/tmp/ro\x01bin/a")
	f.Fuzz(func(t *testing.T, s string) {
		clean := Redactor{Homes: []string{"/home/robin"}, Users: []string{"robin"}}.Clean(s)
		if fuzztest.Plain(t, clean); strings.Contains(clean, "/robin/") {
			t.Errorf("the name stays in %q", clean)
		}
	})
}
