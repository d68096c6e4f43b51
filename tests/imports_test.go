package tests

import (
	"go/parser"
	"go/token"
	"io/fs"
	"os"
	"path"
	"regexp"
	"strconv"
	"strings"
	"testing"
)

// importRule forbids the product's files in the packages `from` to import `to`, unless they are in `butFrom`.
type importRule struct {
	why      string
	from, to string
	butFrom  string
}

var importRules = []importRule{
	{why: "the vocabulary imports nothing of ours", from: `core/agent`, to: `perch`},
	{why: "core works with no desktop", from: `core`, to: `perch/(tray|notify|launchers|cmd)|fyne.io/systray|github.com/gen2brain/beeep|C`},
	{why: "a harness knows no multiplexer", from: `core/harness`, to: `perch/core/(mux|host)`},
	{why: "a multiplexer knows no harness", from: `core/(mux|host)`, to: `perch/core/harness`},
	{why: "only the wiring names an agent program", from: `.*`, butFrom: `cmd|core/harness`, to: `perch/core/harness/[^/]+`},
	{why: "only the wiring names a multiplexer", from: `.*`, butFrom: `cmd|core/(mux|host)`, to: `perch/core/mux/[^/]+`},
	{why: "the rules of the list do no I/O", from: `core/roster`, to: `os|net|syscall|perch/core/(run|watch|control)`},
	{why: "only the tray calls systray", from: `.*`, butFrom: `tray`, to: `fyne.io/systray`},
	{why: "test code stays out of the product", from: `.*`, to: `testing|perch/tests|perch/.*test`},
}

// under reports whether the path is one that the pattern names, or lies below one.
func under(pattern, path string) bool {
	return pattern != "" && regexp.MustCompile(`^(`+pattern+`)(/|$)`).MatchString(path)
}

// The files are parsed rather than built, so that those of every system are covered.
func TestPackagesKeepToTheImportRules(t *testing.T) {
	root := os.DirFS("..")
	covered := map[string]bool{}
	err := fs.WalkDir(root, ".", func(file string, _ fs.DirEntry, err error) error {
		dir := path.Dir(file)
		if err != nil || path.Ext(file) != ".go" || strings.HasSuffix(file, "_test.go") || under(`tests|.*test|.*testdata`, dir) {
			return err
		}
		parsed, err := parser.ParseFile(token.NewFileSet(), path.Join("..", file), nil, parser.ImportsOnly)
		if err != nil {
			return err
		}
		for _, rule := range importRules {
			if !under(rule.from, dir) || under(rule.butFrom, dir) {
				continue
			}
			covered[rule.why] = true
			for _, spec := range parsed.Imports {
				if imported, _ := strconv.Unquote(spec.Path.Value); under(rule.to, imported) {
					t.Errorf("%s imports %s, but %s", file, imported, rule.why)
				}
			}
		}
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
	for _, rule := range importRules {
		if !covered[rule.why] {
			t.Errorf("no file falls under the rule that %s", rule.why)
		}
	}
}
