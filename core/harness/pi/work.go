package pi

import (
	"os"
	"path/filepath"
	"strings"

	"perch/core/harness"
)

// takeWork reads the result of a call. Pi 1.11 records neither what a write replaces, nor whether it makes a new file.
func (c *conversation) takeWork(r record) {
	at, result := r.Timestamp, r.Message
	in := c.inputs[result.ToolCallID]
	delete(c.inputs, result.ToolCallID)
	switch {
	case result.ToolName == "bash" && (!result.IsError || strings.Contains(result.words(), "Command exited with code")):
		c.CommandRan(at, "", result.IsError)
		c.CommandPrinted(at, in.Command, result.words())
	case !result.IsError && (result.ToolName == "edit" || result.ToolName == "write"):
		c.FileEdited(harness.Edit{At: at, ID: r.ID, Path: c.abs(in.Path), Patch: result.Details.Patch, Opaque: result.Details.Patch == ""})
	}
}

// abs is empty for a path that cannot be placed.
func (c *conversation) abs(path string) string {
	path = strings.TrimPrefix(path, "@")
	if rest, inHome := strings.CutPrefix(path, "~/"); inHome {
		home, _ := os.UserHomeDir() // the path then stays relative
		path = filepath.Join(home, rest)
	}
	if path == "" || filepath.IsAbs(path) {
		return path
	}
	if c.cwd == "" && c.path != "" {
		const header = 8 << 10
		opening := &conversation{}
		harness.EachAtStart(c.path, header, opening.Take)
		c.cwd = opening.cwd
	}
	if c.cwd == "" {
		return ""
	}
	return filepath.Join(c.cwd, path)
}
