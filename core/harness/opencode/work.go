package opencode

// This file reads a session's edits and commands, with those of its subagents. It goes by their calls: the summary that
// OpenCode keeps is from snapshots of the folder, which hold everybody's changes.

import (
	"context"
	"encoding/json"
	"errors"
	"math"
	"slices"
	"strings"
	"time"

	"perch/core/agent"
	"perch/core/harness"
)

const (
	// firstMessages bounds the first read of a session's work, and longestPart the bytes of a call that is read.
	firstMessages, longestPart = 300, 4 << 20
	// commitLag is how long after its time a part may come to be in the database.
	commitLag = 2 * time.Second
)

// outcome is what the tools that do work report.
type outcome struct {
	// Exit is null for a command that was stopped, and missing for one that the person ran.
	Exit json.RawMessage `json:"exit"`
	// Written and Existed are of a whole file.
	Written string `json:"filepath"`
	Existed bool   `json:"exists"`
	// Diff has lost the indentation that its lines share. OpenCode 1.19 has the same for a Patch, and Kilo 7.7 an exact one.
	Diff   string                       `json:"diff"`
	Edited struct{ File, Patch string } `json:"filediff"`
	// Files are those of a patch.
	Files []struct{ FilePath, MovePath, Type, Patch string } `json:"files"`
}

// work follows that of one session.
type work struct {
	harness.Fold
	// since is when the person's last message was sent, and earliest when the step that it may have found under way began.
	since, earliest time.Time
	// undone is the time of the first message that has been taken back, if any has.
	undone time.Time
	// readAt is when its calls were last read.
	readAt time.Time
}

// loadWork reads what has been added since the session was as before.
func (s *session) loadWork(db store, before *session) (err error) {
	if s.subagent {
		return nil
	}
	s.work = before.work
	fresh := s.work == nil || s.undoneFrom != before.undoneFrom
	if fresh {
		s.work = &work{}
		s.work.undone, err = db.created(s.undoneFrom)
	}
	// A message is written before its parts.
	if err == nil && (fresh || s.queued.id != "" || s.step.Prompt != before.step.Prompt) {
		since := s.work.since
		err = s.work.findPrompt(db, s.session, firstMessages)
		if err == nil && s.work.since.After(since) {
			err = s.work.findRequest(db, s.session)
		}
	}
	if err != nil {
		return err
	}
	return s.work.readCalls(db, s.session, s.readAt)
}

// findPrompt goes back over at most so many messages for the person's last.
func (w *work) findPrompt(db store, session string, most int) error {
	var prompted, earliest time.Time
	var partsErr error
	err := db.messages(session, func(m message) bool {
		created := m.Time.Created.Time()
		if !w.undone.IsZero() && !created.Before(w.undone) {
			return true
		}
		earliest = created
		most--
		if m.Role == agent.User && prompted.IsZero() {
			var parts []part
			parts, partsErr = db.parts(m.id)
			if slices.ContainsFunc(parts, func(p part) bool { return !p.Synthetic && p.Type != "compaction" }) {
				prompted = created
			}
		}
		return most > 0 && partsErr == nil && (prompted.IsZero() || m.Role == agent.User)
	})
	switch {
	case prompted.After(w.since):
		w.Prompted(prompted, "")
		w.since = prompted
		w.earliest = earliest
	case most == 0 && w.earliest.IsZero():
		w.StartsMidFile = true
		w.earliest = earliest
	}
	return errors.Join(err, partsErr)
}

// findRequest goes back for the person's last message that says what to do. The session's first is left to its title.
func (w *work) findRequest(db store, session string) error {
	var request string
	var partsErr error
	most := firstMessages
	err := db.messages(session, func(m message) bool {
		most--
		if request != "" {
			w.Request = request
			return false
		}
		if m.Role == agent.User && !m.Time.Created.Time().After(w.since) {
			var parts []part
			parts, partsErr = db.parts(m.id)
			if i := slices.IndexFunc(parts, part.said); i >= 0 {
				request = harness.RequestIn(parts[i].Text)
			}
		}
		return most > 0 && partsErr == nil
	})
	return errors.Join(err, partsErr)
}

func (w *work) readCalls(db store, session string, now time.Time) error {
	// The joins are in the order of the indexes, and only the parts that have changed are parsed.
	const query = `WITH RECURSIVE family(id) AS (SELECT ? UNION SELECT session.id FROM session JOIN family ON parent_id = family.id)
		SELECT part.id, iif(octet_length(part.data) <= ? AND json_valid(part.data), part.data, '{}') AS call
		FROM family CROSS JOIN message ON message.session_id = family.id CROSS JOIN part ON part.message_id = message.id
		WHERE message.time_created BETWEEN ? AND ? AND part.time_updated >= ? AND iif(call = '{}', message.data ->> '$.role' = 'assistant',
			call ->> '$.state.status' = 'completed' AND call ->> '$.tool' IN ('edit', 'write', 'apply_patch', 'bash', 'background_process'))
		ORDER BY call ->> '$.state.time.end', part.id`
	latest := int64(math.MaxInt64)
	if !w.undone.IsZero() {
		latest = w.undone.UnixMilli() - 1
	}
	// Each read goes over the last moments again, and the fold passes over the calls that it has.
	found, err := db.tx.QueryContext(db.ctx, query, session, longestPart, w.earliest.UnixMilli(), latest, w.readAt.Add(-commitLag).UnixMilli())
	if err != nil {
		return err
	}
	defer found.Close()
	for found.Next() {
		var id string
		var raw []byte
		if err := found.Scan(&id, &raw); err != nil {
			return err
		}
		var p part
		if harness.Decode(raw, &p) != nil || p.State.Metadata == nil {
			w.RecordLost()
		} else if !p.State.Time.End.Time().Before(w.since) {
			w.takeCall(id, p)
		}
	}
	if found.Err() == nil {
		w.readAt = now
	}
	return found.Err()
}

func (w *work) takeCall(id string, p part) {
	at, in, out := p.State.Time.End.Time(), p.State.Input, p.State.Metadata.outcome
	edit := harness.Edit{At: at, ID: id, Path: out.Edited.File, Patch: out.Edited.Patch, Loose: out.Edited.Patch == out.Diff}
	switch {
	case p.Tool == "bash" && out.Exit == nil, p.isCommand() && in.Command == "":
	case p.isCommand():
		w.CommandRan(at, id, !slices.Contains([]string{"", "null", "0"}, string(out.Exit)))
		w.CommandPrinted(at, in.Command, p.State.Output)
	case p.Tool == "apply_patch":
		for _, file := range out.Files {
			edit = harness.Edit{At: at, ID: id, Path: file.FilePath, Patch: file.Patch, Opaque: file.Patch == ""}
			// That of a bare rename has only headers.
			if !strings.Contains(file.Patch, "\n@@") {
				edit.Patch = ""
			}
			edit.Created = file.Type == "add"
			edit.MayReplace = true
			edit.Deleted = file.Type == "delete"
			edit.Loose = !edit.Deleted
			if file.MovePath != "" {
				edit.From = file.FilePath
				edit.Path = file.MovePath
			}
			w.FileEdited(edit)
		}
	// OpenCode 1.19 keeps nothing of a file that it writes over.
	case p.Tool == "write" && (!out.Existed || edit.Patch == ""):
		w.FileWritten(harness.Edit{At: at, ID: id, Path: out.Written, Created: !out.Existed, After: in.Content})
	case p.Tool == "edit" && in.OldString == "":
		w.FileWritten(harness.Edit{At: at, ID: id, Path: edit.Path, Created: true, After: in.NewString})
	default:
		edit.Opaque = edit.Patch == ""
		w.FileEdited(edit)
	}
}

var _ harness.WorkReader = reader{}

// Work implements harness.WorkReader.
func (r reader) Work(ctx context.Context, a agent.Agent, all bool) (*harness.Fold, error) {
	w := &work{}
	w.KeepWork(all)
	return &w.Fold, r.read(ctx, a, func(db store) error {
		h, err := db.header(a.SessionID)
		if err == nil {
			w.undone, err = db.created(h.undoneFrom)
		}
		if err == nil && !all {
			err = w.findPrompt(db, a.SessionID, math.MaxInt)
		}
		if err != nil {
			return err
		}
		return w.readCalls(db, a.SessionID, time.Now())
	})
}
