package qwen

import (
	"time"

	"perch/core/harness"
)

// display is what the result of a call shows: answers, the end of a command, or an edit.
type display struct {
	Type    string
	Answers []struct{ Question, Answer string }

	ExitCode int
	Output   string

	FilePath, FileDiff, OriginalContent, NewContent string
	// Qwen Code 0.24 cuts short what it records of a large file.
	TruncatedForSession, FileDiffTruncated bool
}

func (c *chat) takeWork(at time.Time, r record) {
	result := r.ToolCallResult
	switch shown := result.ResultDisplay; {
	case shown.Type == "shell_result":
		c.CommandRan(at, "", shown.ExitCode != 0)
		c.CommandPrinted(at, c.inputs[result.CallID].Command, shown.Output)
	case shown.Type == "task_execution":
		// A subagent's calls are not in this file.
		c.RecordLost()
	case shown.FilePath != "" && result.Status == "success":
		e := harness.Edit{At: at, ID: r.UUID, Path: shown.FilePath, Whole: !shown.TruncatedForSession, Opaque: shown.FileDiffTruncated}
		e.Before = shown.OriginalContent
		e.After = shown.NewContent
		e.Patch = shown.FileDiff
		for _, p := range r.Message.Parts {
			e.Created = e.Created || harness.StartsWith(p.FunctionResponse.Response.Output, "created new file", "successfully created")
		}
		c.FileEdited(e)
	}
}
