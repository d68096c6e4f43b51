package start

import (
	"os"
	"path/filepath"
	"reflect"
	"testing"
)

func TestVersionOneOfALayoutReadsWhole(t *testing.T) {
	home := t.TempDir()
	api, web := filepath.Join(home, "api"), filepath.Join(home, "api", "web")
	if err := os.MkdirAll(web, 0o700); err != nil {
		t.Fatal(err)
	}
	want := layout{name: "café", rows: true, ratio: 0.6, focus: 1, panes: []layoutPane{
		{argv: []string{"claude", "--model", "opus"}, dir: api, env: []string{"PORT=8080"}},
		{script: "npm run dev", dir: web, env: []string{"PORT=8080", "DEBUG=app:*"}},
		{dir: api, env: []string{"PORT=8080"}},
	}}
	if got, err := (Launcher{Home: home}).readLayout("testdata/version-1.toml"); err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v, %v", got, err)
	}
}
