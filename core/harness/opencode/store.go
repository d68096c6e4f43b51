package opencode

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	_ "modernc.org/sqlite" // the driver

	"perch/core/agent"
	"perch/core/harness"
)

var errSchema = errors.New("its tables are not those that perch knows")

// store is one consistent view of the database. That also holds credentials: only the tables session, message and part are read.
type store struct {
	ctx context.Context
	tx  *sql.Tx
}

func journalOf(database string) string { return database + "-wal" }

// read opens the database read-only for the length of body. A reader of a write-ahead journal holds up no writer.
func read(ctx context.Context, path string, body func(store) error) error {
	if err := fitToOpen(path); err != nil {
		return err
	}
	address := url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(path), "/"), RawQuery: "mode=ro"}
	db, err := sql.Open("sqlite", address.String())
	if err != nil {
		return err
	}
	defer db.Close()
	tx, err := db.BeginTx(ctx, nil)
	if err != nil {
		return err
	}
	defer func() { _ = tx.Rollback() }()
	err = body(store{ctx, tx})
	if err != nil && strings.Contains(err.Error(), "no such ") {
		return errSchema
	}
	return err
}

// fitToOpen looks first, since SQLite would hang on a FIFO, and delete the journal of an empty database.
func fitToOpen(database string) error {
	// Without a journal nothing has the database open, and SQLite would make one.
	if _, err := os.Stat(journalOf(database)); err != nil {
		return err
	}
	for _, path := range []string{database, journalOf(database), database + "-shm", database + "-journal"} {
		switch info, err := os.Stat(path); {
		case err != nil:
		case !info.Mode().IsRegular():
			return fmt.Errorf("%s is not a regular file", path)
		case path == database && info.Size() == 0:
			return fmt.Errorf("%s is empty", path)
		}
	}
	return nil
}

// header is a row of the table session.
type header struct {
	title, version string
	subagent       bool
}

// header is zero for a session that has been deleted.
func (s store) header(session string) (h header, err error) {
	err = s.tx.QueryRowContext(s.ctx, `SELECT title, version, parent_id IS NOT NULL FROM session WHERE id = ?`, session).Scan(&h.title, &h.version, &h.subagent)
	if errors.Is(err, sql.ErrNoRows) {
		return h, nil
	}
	return h, err
}

// messages calls each with a session's, the newest first, until it returns false.
func (s store) messages(session string, each func(message) bool) error {
	return rows(s, `SELECT id, data FROM message WHERE session_id = ? ORDER BY time_created DESC, id DESC`, session, func(id string, m message) bool {
		m.id = id
		return each(m)
	})
}

func (s store) created(message string) (time.Time, error) {
	var at harness.Millis
	err := s.tx.QueryRowContext(s.ctx, `SELECT coalesce(max(time_created), 0) FROM message WHERE id = ?`, message).Scan(&at)
	return at.Time(), err
}

func (s store) parts(message string) (parts []part, err error) {
	err = rows(s, `SELECT id, data FROM part WHERE message_id = ? ORDER BY id`, message, func(_ string, p part) bool {
		parts = append(parts, p)
		return true
	})
	return parts, err
}

func rows[T any](s store, query, key string, each func(id string, data T) bool) error {
	found, err := s.tx.QueryContext(s.ctx, query, key)
	if err != nil {
		return err
	}
	defer found.Close()
	for found.Next() {
		var id string
		var raw sql.RawBytes
		var data T
		if err := found.Scan(&id, &raw); err != nil {
			return err
		}
		if err := harness.Decode(raw, &data); err != nil {
			return fmt.Errorf("%w: %w", errSchema, err)
		}
		if !each(id, data) {
			break
		}
	}
	return found.Err()
}

// reader implements harness.Reader.
type reader struct{}

var _ harness.Reader = reader{}

// Turns implements harness.Reader.
func (reader) Turns(ctx context.Context, a agent.Agent, n int) ([]agent.Turn, error) {
	if a.SessionID == "" || a.Local.Transcript == "" {
		return nil, nil
	}
	var fold harness.Fold
	fold.KeepTurns()
	err := read(ctx, a.Local.Transcript, func(db store) error {
		recent, err := lastMessages(db, a.SessionID, n)
		if err != nil {
			return err
		}
		for _, m := range slices.Backward(recent) {
			parts, err := db.parts(m.id)
			if err != nil {
				return err
			}
			addTurn(&fold, m, parts)
		}
		return nil
	})
	if errors.Is(err, fs.ErrNotExist) {
		return nil, errors.New("perch opens OpenCode's database only while an OpenCode runs; start one, or resume this session")
	}
	if err != nil {
		return nil, fmt.Errorf("cannot read its database: %w", err)
	}
	return fold.LastTurns(n), nil
}

// lastMessages returns enough for n turns, the newest first.
func lastMessages(db store, session string, n int) (recent []message, err error) {
	err = db.messages(session, func(m message) bool {
		recent = append(recent, m)
		if m.Role == agent.User {
			n--
		}
		return n > 0
	})
	return recent, err
}

func addTurn(fold *harness.Fold, m message, parts []part) {
	var said, tools []string
	for _, p := range parts {
		if p.said() {
			said = append(said, p.Text)
		} else if p.isCall() {
			tools = append(tools, p.summary())
		}
	}
	switch words := strings.TrimSpace(strings.Join(append(said, m.failure()), "\n\n")); {
	case words == "" && len(tools) == 0:
	case m.Role == agent.User:
		fold.Prompted(m.Time.Created.Time(), words)
	default:
		fold.AddToTurn(m.Time.Created.Time(), words, tools...)
	}
}
