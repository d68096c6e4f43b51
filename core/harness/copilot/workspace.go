package copilot

import (
	"io"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"perch/core/harness"
	"perch/core/sys/files"
)

// workspace is how a session describes itself.
type workspace struct {
	cwd, branch, name string
	named             bool
}

// readWorkspace reads YAML that is one flat map of scalars, each of which may run on over indented lines.
func readWorkspace(path string) workspace {
	values, key := map[string]string{}, ""
	for line := range strings.Lines(string(readSmall(path))) {
		if !strings.HasPrefix(line, " ") && strings.TrimSpace(line) != "" {
			key, line, _ = strings.Cut(line, ":")
			if value := strings.TrimSpace(line); strings.HasPrefix(value, "|") || strings.HasPrefix(value, ">") {
				continue
			}
		}
		// Each line copies the value so far, and no path or name is longer than this.
		if len(values[key]) < 4096 {
			values[key] = strings.TrimSpace(values[key] + " " + strings.TrimSpace(line))
		}
	}
	return workspace{
		cwd: unquote(values["cwd"]), branch: unquote(values["branch"]),
		name: harness.Truncate(unquote(values["name"])), named: values["user_named"] == "true",
	}
}

func unquote(value string) string {
	if len(value) > 1 && value[0] == '\'' && value[len(value)-1] == '\'' {
		return strings.ReplaceAll(value[1:len(value)-1], "''", "'")
	}
	if plain, err := strconv.Unquote(value); err == nil && value[0] == '"' {
		return plain
	}
	return value
}

// workingSince is when the program last marked a session as working, or zero if it has taken the mark off.
func workingSince(home, id string) time.Time {
	var open map[string]struct {
		Working     bool      `json:"working"`
		RefreshedAt time.Time `json:"refreshedAt"`
	}
	if harness.Decode(readSmall(filepath.Join(home, "open-sessions-state.json")), &open) != nil || !open[id].Working {
		return time.Time{}
	}
	return open[id].RefreshedAt
}

// readSmall returns nothing for a file that cannot be read.
func readSmall(path string) []byte {
	file, _, err := files.Open(path)
	if err != nil {
		return nil
	}
	defer file.Close()
	content, _ := io.ReadAll(io.LimitReader(file, 1<<20))
	return content
}
