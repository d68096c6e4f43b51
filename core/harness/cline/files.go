package cline

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"time"

	"perch/core/agent"
	"perch/core/harness"
	"perch/core/sys/files"
)

const (
	manifestSuffix = ".json"
	messagesSuffix = ".messages.json"
	largestFile    = 128 << 20
)

var errUnparsed = errors.New("is not in a form that perch knows")

func fileIn(dir, suffix string) string { return filepath.Join(dir, filepath.Base(dir)+suffix) }

type manifest struct {
	PID         int
	Status, Cwd string
	Interactive bool
	StartedAt   time.Time `json:"started_at"`
	Metadata    struct{ Title string }

	dir     string
	written time.Time
}

// readManifest returns one with no status if it cannot be read.
func readManifest(dir string) manifest {
	path := fileIn(dir, manifestSuffix)
	m := harness.ReadJSON[manifest](path)
	m.dir = dir
	if info, err := os.Stat(path); err == nil {
		m.written = info.ModTime()
	}
	return m
}

func (m manifest) isUnderWay() bool { return m.Status == "running" || m.Status == "pending" }

// contents is a session as its files have it.
type contents struct {
	manifest manifest
	fold     harness.Fold
	err      error
}

// readContents begins with the manifest, which is written last.
func readContents(dir string) (c contents) {
	c.manifest = readManifest(dir)
	c.err = readMessages(fileIn(dir, messagesSuffix), &c.fold)
	if c.manifest.Status == "" && !c.manifest.written.IsZero() {
		c.err = fmt.Errorf("%s %w", fileIn(dir, manifestSuffix), errUnparsed)
	}
	return c
}

type message struct {
	Role     string
	TS       harness.Millis
	Content  harness.Blocks[block]
	Metadata struct{ DisplayRole string }
}

type block struct {
	Type, Text, ID, Name string
	Input                struct {
		harness.ToolInput
		Commands, Queries []string
		Files             []struct{ Path string }
	}
	ToolUseID string `json:"tool_use_id"`
	// Content is a result. Only one that is a string holds something that the person said.
	Content string
}

// wrapping is what Cline puts around the person's words.
var wrapping = regexp.MustCompile(`(?s)<mode_notice>.*?</mode_notice>|</?user_(input|command)\b[^>]*>`)

func readMessages(path string, fold *harness.Fold) error {
	raw, err := files.Read(path, largestFile)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if err != nil {
		return err
	}
	var file struct{ Messages []message }
	if harness.Decode(raw, &file) != nil {
		return fmt.Errorf("%s %w", path, errUnparsed)
	}
	for _, m := range file.Messages {
		take(fold, m)
	}
	return nil
}

func take(fold *harness.Fold, m message) {
	at, words := m.TS.Time(), m.Content.Words(func(b block) string { return b.Text })
	switch {
	case m.Metadata.DisplayRole == "error":
		fold.Failed(at, words)
	case m.Metadata.DisplayRole != "":
	case m.Role == "assistant":
		takeReply(fold, m, words)
	case words != "":
		fold.Calls = nil
		fold.Prompted(at, strings.TrimSpace(wrapping.ReplaceAllString(words, "")))
		fold.TurnBegan(at)
	}
	for _, b := range m.Content.List {
		if b.Type == "tool_result" {
			takeResult(fold, at, b)
		}
	}
}

func takeReply(fold *harness.Fold, m message, words string) {
	at := m.TS.Time()
	fold.Calls = nil
	fold.TurnWentOn(at)
	if words != "" {
		fold.Replied(at, words)
	}
	for _, b := range m.Content.List {
		if b.Type != "tool_use" {
			continue
		}
		in := b.Input
		for _, file := range in.Files {
			in.Path = strings.TrimSpace(in.Path + " " + file.Path)
		}
		in.Command = cmp.Or(in.Command, strings.Join(append(in.Commands, in.Queries...), "\n"))
		call := in.Call(at, b.ID, b.Name)
		if b.Name == "ask_question" {
			call.Need = agent.NeedQuestion
			call.Detail = harness.Summary("", in.Question)
		}
		fold.CallBegan(call)
	}
	if len(fold.Calls) == 0 {
		fold.Finished(at)
	}
}

func takeResult(fold *harness.Fold, at time.Time, result block) {
	call := fold.Call(result.ToolUseID)
	fold.CallEnded(result.ToolUseID)
	fold.TurnWentOn(at)
	switch {
	case strings.Contains(result.Content, "was rejected by the user"):
		fold.Remarked(at, harness.Refused(call.Detail, ""))
	case call.Need == agent.NeedQuestion:
		fold.Remarked(at, call.Detail+" → "+result.Content)
	// This tool ends a run that has no person.
	case result.Name == "submit_and_exit":
		fold.Finished(at)
	}
}

// reader implements harness.Reader.
type reader struct{}

var _ harness.Reader = reader{}

// Turns implements harness.Reader.
func (reader) Turns(_ context.Context, a agent.Agent, n int) ([]agent.Turn, error) {
	if a.Local.Transcript == "" {
		return nil, nil
	}
	var fold harness.Fold
	fold.KeepTurns()
	if err := readMessages(a.Local.Transcript, &fold); err != nil {
		return nil, fmt.Errorf("cannot read its transcript: %w", err)
	}
	return fold.LastTurns(n), nil
}
