package tests

import (
	"go/ast"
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

// importRule forbids the product's files under `from` to import `to`, unless they are under `butFrom`.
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
	{why: "only the wiring names an agent program", from: `.*`, butFrom: `cmd/perch/(programs|settings).go`, to: `perch/core/harness/[^/]+`},
	{why: "only the wiring names a multiplexer", from: `.*`, butFrom: `cmd/perch/multiplexers.go`, to: `perch/core/mux/[^/]+`},
	{why: "the rules of the list do no I/O", from: `core/roster`, to: `os|net|syscall|perch/core/(run|watch|control)`},
	{why: "only the tray calls systray", from: `.*`, butFrom: `tray`, to: `fyne.io/systray`},
	{why: "test code stays out of the product", from: `.*`, to: `testing|perch/tests|perch/.*test`},
}

// under returns a test of whether a path is one that the pattern names, or lies below one. An empty pattern names none.
func under(pattern string) func(path string) bool {
	return regexp.MustCompile(`^(` + pattern + `)(/|$)`).MatchString
}

// productFiles parses rather than builds, so that the files of every system are covered.
func productFiles(t *testing.T) map[string]*ast.File {
	files, forTests := map[string]*ast.File{}, under(`tests|.*test|.*testdata`)
	err := fs.WalkDir(os.DirFS(".."), ".", func(file string, _ fs.DirEntry, err error) error {
		if err != nil || path.Ext(file) != ".go" || strings.HasSuffix(file, "_test.go") || forTests(path.Dir(file)) {
			return err
		}
		files[file], err = parser.ParseFile(token.NewFileSet(), path.Join("..", file), nil, parser.SkipObjectResolution)
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return files
}

func TestPackagesKeepToTheImportRules(t *testing.T) {
	files := productFiles(t)
	for _, rule := range importRules {
		from, butFrom, to := under(rule.from), under(rule.butFrom), under(rule.to)
		covered := false
		for file, parsed := range files {
			if !from(file) || butFrom(file) {
				continue
			}
			covered = true
			for _, spec := range parsed.Imports {
				if imported, _ := strconv.Unquote(spec.Path.Value); to(imported) {
					t.Errorf("%s imports %s, but %s", file, imported, rule.why)
				}
			}
		}
		if !covered {
			t.Errorf("no file falls under the rule that %s", rule.why)
		}
	}
}

// mayName holds the files outside an adapter's package whose strings may have its name.
var mayName = map[string]string{
	// The MCP tools are named after it, help gives it as the default, and tuios has an id of its own for it.
	"claude": `core/mcp|cmd/perch/(mcp|new).go|core/mux/tuios/tuios.go`,
	// Help compares the host with it and suggests it, an MCP tool is named after it, and it has a status bar.
	"tmux":  `core/mcp|cmd/perch/(bar|mux|new).go|tray/bar|launchers/far.go`,
	"tuios": `core/mcp/drive.go`,
}

// spelling is how to find the adapters whose names are everyday words. The rest go by their folder's name.
var spelling = map[string]string{"screen": `\bSTY\b|SCREENDIR|GNU screen`, "host": `PERCH_(HOST|PANE)`, "other": ``}

func TestOnlyItsOwnPackageNamesAProgramOrAMultiplexer(t *testing.T) {
	files := productFiles(t)
	adapters := map[string]bool{}
	for file := range files {
		if dir := path.Dir(file); path.Dir(dir) == "core/harness" || path.Dir(dir) == "core/mux" {
			adapters[dir] = true
		}
	}
	if len(adapters) == 0 {
		t.Fatal("found no adapter")
	}
	for dir := range adapters {
		name := path.Base(dir)
		pattern, common := spelling[name]
		if !common {
			pattern = `(?i)(\b|_)` + name
		} else if pattern == "" {
			continue
		}
		names, own, excused := regexp.MustCompile(pattern), under(dir+"|core/"+name), under(mayName[name])
		for file, parsed := range files {
			if own(file) || excused(file) {
				continue
			}
			ast.Inspect(parsed, func(node ast.Node) bool {
				if literal, ok := node.(*ast.BasicLit); ok && names.MatchString(literal.Value) {
					t.Errorf("%s has %s, which belongs in %s", file, literal.Value, dir)
				}
				_, imports := node.(*ast.ImportSpec)
				return !imports
			})
		}
	}
}
