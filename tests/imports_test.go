package tests

import (
	"go/ast"
	"go/parser"
	"go/token"
	"io/fs"
	"maps"
	"os"
	"path"
	"regexp"
	"slices"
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
	{why: "core works with no desktop", from: `core`, to: `perch/(tray|notify|launchers|cmd)|fyne.io/systray|github.com/gen2brain/beeep|C`},
	{why: "only the wiring names an agent program", from: `.*`, butFrom: `cmd/perch/adapters.go`, to: `perch/core/harness/[^/]+`},
	{why: "only the wiring names a multiplexer", from: `.*`, butFrom: `cmd/perch/adapters.go`, to: `perch/core/mux/[^/]+`},
	{why: "the rules of the list do no I/O", from: `core/watch/roster`, to: `os|net|syscall|perch/core/sys/(run|files|socket)`},
	{why: "only the tray calls systray", from: `.*`, butFrom: `tray`, to: `fyne.io/systray`},
	{why: "test code stays out of the product", from: `.*`, to: `testing|perch/tests|perch/.*test`},
}

// layers gives the height of each folder of core. A package imports only from a lower one or from its own.
var layers = map[string]int{
	"api":   5,
	"watch": 4, "act": 4,
	"harness": 3, "mux": 3, "desktop": 3, "remote": 3, "host": 3,
	"store": 2,
	"sys":   1, "term": 1,
	"agent": 0,
}

// sideways holds the packages that may import from one folder of their own height.
var sideways = map[string]string{"core/term": "sys", "core/mux/host": "host"}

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

func importsOf(file *ast.File) (paths []string) {
	for _, spec := range file.Imports {
		imported, _ := strconv.Unquote(spec.Path.Value)
		paths = append(paths, imported)
	}
	return paths
}

// mustExist fails for a pattern that names no file, as one does once its package has moved.
func mustExist(t *testing.T, pattern string) {
	t.Helper()
	names, found := under(pattern), false
	_ = fs.WalkDir(os.DirFS(".."), ".", func(file string, _ fs.DirEntry, err error) error {
		found = found || path.Ext(file) == ".go" && names(file)
		return err
	})
	if !found {
		t.Errorf("the pattern %s names no package", pattern)
	}
}

// alternatives spells out a pattern such as a/(b|c)|d.
func alternatives(pattern string) []string {
	before, rest, grouped := strings.Cut(pattern, "(")
	if !grouped {
		return strings.FieldsFunc(pattern, func(r rune) bool { return r == '|' })
	}
	group, after, _ := strings.Cut(rest, ")")
	var all []string
	for choice := range strings.SplitSeq(group, "|") {
		all = append(all, alternatives(before+choice+after)...)
	}
	return slices.Compact(slices.Sorted(slices.Values(all)))
}

func TestEveryPatternNamesAPackage(t *testing.T) {
	ours := slices.Concat(slices.Collect(maps.Keys(sideways)), slices.Collect(maps.Values(mayName)))
	for folder := range layers {
		ours = append(ours, "core/"+folder)
	}
	for _, rule := range importRules {
		ours = append(ours, rule.from, rule.butFrom)
		for _, imported := range alternatives(rule.to) {
			if inside, isOurs := strings.CutPrefix(imported, "perch/"); isOurs {
				ours = append(ours, inside)
			}
		}
	}
	for _, pattern := range ours {
		for _, one := range alternatives(pattern) {
			mustExist(t, one)
		}
	}
}

func TestPackagesKeepToTheImportRules(t *testing.T) {
	files := productFiles(t)
	for _, rule := range importRules {
		from, butFrom, to := under(rule.from), under(rule.butFrom), under(rule.to)
		for file, parsed := range files {
			for _, imported := range importsOf(parsed) {
				if from(file) && !butFrom(file) && to(imported) {
					t.Errorf("%s imports %s, but %s", file, imported, rule.why)
				}
			}
		}
	}
}

func TestAPackageImportsOnlyFromLowerLayers(t *testing.T) {
	for file, parsed := range productFiles(t) {
		inside, inCore := strings.CutPrefix(file, "core/")
		if !inCore {
			continue
		}
		own, _, _ := strings.Cut(inside, "/")
		if _, known := layers[own]; !known {
			t.Errorf("%s lies in no layer", file)
		}
		for _, imported := range importsOf(parsed) {
			inside, inCore := strings.CutPrefix(imported, "perch/core/")
			other, _, _ := strings.Cut(inside, "/")
			if inCore && other != own && layers[other] >= layers[own] && !mayImportSideways(file, other) {
				t.Errorf("%s imports %s, which is not below it", file, imported)
			}
		}
	}
}

func mayImportSideways(file, folder string) bool {
	for from, to := range sideways {
		if under(from)(file) && to == folder {
			return true
		}
	}
	return false
}

// mayName holds the files outside an adapter's package whose strings may have its name.
var mayName = map[string]string{
	// The MCP tools are named after it, help gives it as the default, and tuios has an id of its own for it.
	"claude": `core/api/mcp|cmd/perch/(mcp|launch).go|core/mux/tuios/tuios.go`,
	// Help compares the host with it and suggests it, an MCP tool is named after it, and it has a status bar and keys.
	"tmux":  `core/api/mcp|cmd/perch/(connect|launch|tmux).go|tray/bar|launchers/remote.go`,
	"tuios": `core/api/mcp/drive.go`,
}

// spelling is how to find the adapters whose names are everyday words. The rest go by their folder's name.
// Claude Code has a flag --tmux of its own.
var spelling = map[string]string{"tmux": `(?i)(^|[^-a-z])tmux`, "screen": `\bSTY\b|SCREENDIR|GNU screen`, "host": `PERCH_(HOST|PANE)`, "other": ``, "pi": `(?i)\bpi(\b|_)`}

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

func TestNoConditionHidesAChangeOfState(t *testing.T) {
	for name, file := range productFiles(t) {
		for node := range ast.Preorder(file) {
			var init ast.Stmt
			switch statement := node.(type) {
			case *ast.IfStmt:
				init = statement.Init
			case *ast.SwitchStmt:
				init = statement.Init
			}
			if assignment, assigns := init.(*ast.AssignStmt); init != nil && (!assigns || assignment.Tok != token.DEFINE) {
				t.Errorf("%s: the header of an if or a switch may only declare; put the change on a line of its own", name)
			}
		}
	}
}
