package zellij

import (
	"cmp"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"

	"perch/core/sys/files"
)

// layout is what a server last wrote about its session. The titles in it are of no use: a new one is not written.
type layout struct {
	// panes is keyed by full id.
	panes      map[string]position
	activeTabs map[int]bool
	// tabNames leaves out those that zellij makes of a number.
	tabNames map[int]string
}

type position struct {
	tab      int
	floating bool
	// focused is within its own tab and layer.
	focused bool
}

func (l layout) mayHaveFocus(id string) bool {
	at, listed := l.panes[id]
	return !listed || at.focused && l.activeTabs[at.tab]
}

func (l layout) tabName(id string) string {
	at, listed := l.panes[id]
	if !listed {
		return ""
	}
	return l.tabNames[at.tab]
}

func (s session) layout() (layout, error) {
	env, _ := s.table.Env(s.server.PID, "HOME", "XDG_CACHE_HOME")
	cache := filepath.Join(cmp.Or(env["XDG_CACHE_HOME"], filepath.Join(env["HOME"], ".cache")), "zellij")
	if runtime.GOOS == "darwin" {
		cache = filepath.Join(env["HOME"], "Library", "Caches", "org.Zellij-Contributors.Zellij")
	}
	kdl, err := files.Read(filepath.Join(cache, s.version(), "session_info", s.name(), "session-metadata.kdl"), 16<<20)
	return parseLayout(string(kdl)), err
}

// parseLayout reads KDL only as zellij writes it: one node a line, with newlines in titles escaped.
func parseLayout(kdl string) layout {
	l := layout{panes: map[string]position{}, activeTabs: map[int]bool{}, tabNames: map[int]string{}}
	var block string
	node := map[string]string{}
	for line := range strings.Lines(kdl) {
		name, value, _ := strings.Cut(strings.TrimSpace(line), " ")
		switch {
		case value == "{" && (name == "pane" || name == "tab"):
			block = name
			clear(node)
		case name == "}":
			l.add(block, node)
			block = ""
		default:
			node[name] = value
		}
	}
	return l
}

func (l layout) add(block string, node map[string]string) {
	switch block {
	case "tab":
		tab, _ := strconv.Atoi(node["position"])
		l.activeTabs[tab] = node["active"] == "true"
		if name, err := strconv.Unquote(node["name"]); err == nil && !strings.HasPrefix(name, "Tab #") {
			l.tabNames[tab] = name
		}
	case "pane":
		prefix := terminalPrefix
		if node["is_plugin"] == "true" {
			prefix = "plugin_"
		}
		tab, _ := strconv.Atoi(node["tab_position"])
		l.panes[prefix+node["id"]] = position{tab: tab, floating: node["is_floating"] == "true", focused: node["is_focused"] == "true"}
	}
}
