package config

import (
	"errors"
	"path/filepath"
	"slices"
	"strings"

	"perch/core/agent"
	"perch/core/store/tomlfile"
	"perch/core/sys/text"
)

// Rules match an agent when any of them does.
type Rules []Rule

// Rule matches an agent when each of its lists that is set holds a match.
type Rule struct {
	Programs     []string
	Multiplexers []string
	// Folders and Names are patterns, in which * stands for any text. A folder includes those below it.
	Folders, Names []string
}

// Match reports whether any rule matches.
func (rules Rules) Match(a agent.Agent) bool {
	return slices.ContainsFunc(rules, func(r Rule) bool {
		return holds(r.Programs, func(program string) bool { return program == a.Harness }) &&
			holds(r.Multiplexers, func(kind string) bool { return kind == string(a.Place.Kind) }) &&
			holds(r.Folders, func(folder string) bool { return within(folder, a.Cwd) }) &&
			holds(r.Names, func(name string) bool { return fits(name, a.Name) || !a.Named && a.Title != "" && fits(name, a.Title) })
	})
}

func holds(choices []string, match func(string) bool) bool {
	return choices == nil || slices.ContainsFunc(choices, match)
}

func within(folder, cwd string) bool {
	return cwd != "" && fits(strings.TrimSuffix(filepath.ToSlash(folder), "/")+"/*", filepath.ToSlash(cwd)+"/")
}

// fits matches a pattern as a reader would, by text.Fold. Only * is special, so that brackets in a name are just brackets.
func fits(pattern, s string) bool {
	parts := strings.Split(text.Fold(pattern), "*")
	rest, ok := strings.CutPrefix(text.Fold(s), parts[0])
	if len(parts) == 1 {
		return ok && rest == ""
	}
	for _, part := range parts[1 : len(parts)-1] {
		if ok {
			_, rest, ok = strings.Cut(rest, part)
		}
	}
	return ok && strings.HasSuffix(rest, parts[len(parts)-1])
}

func (n Names) rule(t *tomlfile.Table) (r Rule) {
	tomlfile.Set(t, "program", &r.Programs, tomlfile.List(tomlfile.OneOf(slices.Concat(n.Programs, n.Described)...)))
	tomlfile.Set(t, "folder", &r.Folders, folderPatterns)
	tomlfile.Set(t, "name", &r.Names, tomlfile.List(tomlfile.Word))
	tomlfile.Set(t, "multiplexer", &r.Multiplexers, tomlfile.List(tomlfile.OneOf(n.Multiplexers...)))
	if t.Empty() {
		t.Reject("this rule would match every agent; give it a program, folder, name or multiplexer")
	}
	return r
}

// folderPatterns adds where links lead, since the system reports an agent's folder with them resolved.
func folderPatterns(v tomlfile.Value) ([]string, error) {
	written, err := tomlfile.List(tomlfile.Path)(v)
	patterns := []string{}
	for _, folder := range written {
		if !filepath.IsAbs(folder) && !strings.HasPrefix(folder, "*") {
			return nil, errors.New("must be a full path, or start with ~/ or */")
		}
		patterns = append(patterns, filepath.Clean(folder))
		if target, err := filepath.EvalSymlinks(folder); err == nil && target != filepath.Clean(folder) {
			patterns = append(patterns, target)
		}
	}
	return patterns, err
}
