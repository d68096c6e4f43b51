package doctor

import (
	"strings"
	"testing"

	"perch/core/sys/fuzztest"
)

func TestRedactorTakesThePersonOutOfPathsOnly(t *testing.T) {
	r := Redactor{Homes: []string{"/home/ann/", `C:\Users\ann`, "/"}, Users: []string{"ann", "user", ""}}
	for given, want := range map[string]string{
		"at /home/ann/bin/claude, in /home/ann": "at ~/bin/claude, in ~",
		"/home/anna/bin cannot be read, ann":    "/home/anna/bin cannot be read, ann",
		"/scratch/ann/ann/claude-Ann.d":         "/scratch/<user>/<user>/claude-<user>.d",
		`c:\users\Ann\bin and D:\ann`:           `~\bin and D:\<user>`,
		"/srv/user/x\x1b":                       "/srv/<user>/x",
	} {
		if got := r.Clean(given); got != want {
			t.Errorf("%q became %q, want %q", given, got, want)
		}
	}
}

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
