package doctor

import "testing"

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
