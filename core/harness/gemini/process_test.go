package gemini

import (
	"path/filepath"
	"testing"
)

func TestTheVersionIsThatOfItsOwnPackage(t *testing.T) {
	for manifest, want := range map[string]string{
		`{"name":"@google/gemini-cli","version":"0.72.0"}`: "0.72.0",
		`{"name":"a-wrapper","version":"1.0.0"}`:           "",
	} {
		s := newScene(t)
		s.write("bundle/gemini.js", "")
		s.write("package.json", manifest)
		if got := installedVersion(filepath.Join(s.dir, "bundle", "gemini.js")); got != want {
			t.Errorf("%s: got %q", manifest, got)
		}
	}
}
