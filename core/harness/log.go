package harness

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"time"

	"perch/core/agent"
	"perch/core/sys/files"
)

const (
	// FirstWindow nearly always holds the last turn. It also bounds the text of a call that is kept.
	FirstWindow = 256 << 10
	// longestLine is the most that is parsed for a state. More unread bytes than this are not all read.
	longestLine = 4 << 20
	// widestWindow bounds the search for a turn behind longer lines, such as a pasted image.
	widestWindow = 32 << 20
	// startOfLine is how much a LineStarter gets.
	startOfLine = 4 << 10
	// smallFile bounds a file that is read whole.
	smallFile = 1 << 20
)

// Decode reads JSON. It passes over a field whose type has changed, and keeps the rest.
func Decode[T any](raw []byte, into *T) error {
	err := json.Unmarshal(raw, into)
	if _, retyped := errors.AsType[*json.UnmarshalTypeError](err); retyped {
		return nil
	}
	return err
}

// ReadJSON returns the content of a small file that a row can do without. It is zero if that cannot be read.
func ReadJSON[T any](path string) (content T) {
	if raw, err := files.Read(path, smallFile); err == nil {
		_ = Decode(raw, &content)
	}
	return content
}

// Millis is a Unix time in milliseconds.
type Millis int64

// Time is zero for zero.
func (m Millis) Time() time.Time {
	if m == 0 {
		return time.Time{}
	}
	return time.UnixMilli(int64(m)).UTC()
}

// EachAtStart passes on the lines within so many bytes of a file's start, as far as they can be read.
func EachAtStart(path string, window int64, each func(line []byte)) {
	if file, _, err := files.Open(path); err == nil {
		defer file.Close()
		_ = files.EachLine(io.NewSectionReader(file, 0, window), each)
	}
}

// LineStarter is a Decoder that can use the start of a line that is too long to parse. It decides whether that is a RecordLost.
type LineStarter interface {
	TakeStart(start []byte)
}

func takeStart(records Decoder, start []byte) {
	if starter, takesStarts := records.(LineStarter); takesStarts {
		starter.TakeStart(start)
	} else {
		records.Folded().RecordLost()
	}
}

// Document is a Decoder of files that the program writes anew at each change. A new one reads them whole each time.
type Document interface {
	Decoder
	// Beside returns the files that it reads besides the one at its path.
	Beside() []string
	// Load sets UnknownFormat if a file cannot be parsed, as when it is caught half written.
	Load() error
}

// Log follows a conversation's file from its end, at a cost that does not depend on its size.
type Log[D Decoder] struct {
	// Path is empty while there is no file to follow.
	Path string
	// Records holds the end of the file, and Opening its start. They are one while all of it has been read.
	Records, Opening D
	// Err is why the last read failed. The records are then as they were.
	Err error

	decode func(path string) D
	// The task has tail while it is busy.
	tail *files.Tail
	task Task[batch]
	// window is how far back the next read may reach, or zero when none is due.
	window      int64
	behindSince time.Time
	subagents   subagentLogs[D]
	// loaded is set once a Document has been parsed.
	loaded bool
}

// batch is what one read found.
type batch struct {
	restarted, midway bool
	lines             []piece
	opening           [][]byte
	window            int64
	err               error
	// document takes the place of the lines.
	document Document
}

// piece is a line, or the start of one that is too long.
type piece struct {
	text  []byte
	whole bool
}

// NewLog returns a log that has yet to be read.
func NewLog[D Decoder](path string, decode func(path string) D) *Log[D] {
	l := &Log[D]{Path: path, Records: decode(path), decode: decode, tail: &files.Tail{Path: path, Longest: longestLine}}
	l.Opening = l.Records
	if path != "" {
		l.window = FirstWindow
	}
	return l
}

// Touch makes the next Follow read, though no change has been heard of.
func (l *Log[D]) Touch() { l.window = cmp.Or(l.window, longestLine) }

// Follow has the file watched and reads what is new. It belongs in every pass. If the file is slow, the log is left Behind.
func (l *Log[D]) Follow(p *Pass) {
	if l.Path == "" {
		return
	}
	// What cures a failure, such as a freed descriptor, may give no event.
	if p.Watch(l.Path) || l.Unreadable() {
		l.Touch()
	}
	if document, is := Decoder(l.Records).(Document); is && p.Watch(document.Beside()...) {
		l.Touch()
	}
	for l.window > 0 || l.task.Busy() {
		work := l.reader()
		if !l.task.Busy() {
			l.window = 0
		}
		read, finished := l.task.Run(p, work)
		if !finished {
			l.behindSince = cmp.Or(l.behindSince, p.Now)
			return
		}
		l.take(read)
	}
	l.behindSince = time.Time{}
	l.subagents.follow(p, l)
}

// reader returns the work of the next read.
func (l *Log[D]) reader() func() batch {
	tail, window := l.tail, l.window
	if _, is := Decoder(l.Records).(Document); !is {
		return func() batch { return readBatch(tail, window) }
	}
	document, _ := Decoder(l.decode(l.Path)).(Document)
	return func() batch { return batch{document: document, err: document.Load()} }
}

func readBatch(tail *files.Tail, window int64) (b batch) {
	b.window = window
	tail.PassedOver = func(start []byte) {
		b.lines = append(b.lines, piece{text: bytes.Clone(start[:min(len(start), startOfLine)])})
	}
	b.err = tail.Read(window, func() { b.restarted = true }, func(line []byte) {
		b.lines = append(b.lines, piece{text: bytes.Clone(line), whole: true})
	})
	tail.PassedOver = nil
	b.midway = b.restarted && tail.Skipped
	if b.midway {
		EachAtStart(tail.Path, FirstWindow, func(line []byte) { b.opening = append(b.opening, bytes.Clone(line)) })
	}
	return b
}

func (l *Log[D]) take(b batch) {
	l.Err = b.err
	if records, is := Decoder(b.document).(D); is && b.err == nil && (!l.loaded || !records.Folded().UnknownFormat) {
		l.loaded = !records.Folded().UnknownFormat
		l.Records = records
		l.Opening = records
	}
	if b.restarted {
		l.Records = l.decode(l.Path)
		l.Records.Folded().StartsMidFile = b.midway
		l.Opening = l.Records
	}
	for _, line := range b.lines {
		if line.whole {
			l.Records.Take(line.text)
		} else {
			takeStart(l.Records, line.text)
		}
	}
	if !b.midway {
		return
	}
	l.Opening = l.decode(l.Path)
	for _, line := range b.opening {
		l.Opening.Take(line)
	}
	if b.err == nil && !l.Records.Enough() && b.window < widestWindow {
		l.tail.Rewind()
		l.window = min(b.window*longestLine/FirstWindow, widestWindow)
	}
}

// FirstPrompt is the first line of the conversation.
func (l *Log[D]) FirstPrompt() string {
	return cmp.Or(l.Opening.Folded().FirstPrompt, l.Records.Folded().FirstPrompt)
}

// Behind reports whether the file has more than the records, and is slow to give it.
func (l *Log[D]) Behind() bool { return l.task.Busy() }

// Unreadable reports whether the file is there and cannot be read.
func (l *Log[D]) Unreadable() bool { return l.Err != nil && !errors.Is(l.Err, fs.ErrNotExist) }

// Lagging gives the verdict on a row whose log is Behind: Undecided for a while, and then unknown.
func (l *Log[D]) Lagging(p *Pass) Verdict {
	if !p.isOverdue(l.behindSince) {
		return Undecided()
	}
	return Slow(p, l.Path)
}

// Trouble gives the verdict, and adds a problem, if the records cannot tell the state of the program with that title.
func (l *Log[D]) Trouble(p *Pass, title string) (v Verdict, troubled bool) {
	switch {
	case l.Behind():
		return l.Lagging(p), true
	case l.Unreadable():
		p.Problem("cannot read a session's records: %v", l.Err)
		return Unknown("Its records cannot be read"), true
	case l.Records.Folded().UnknownFormat:
		return UnknownFormat(p, title, l.Path), true
	}
	return v, false
}

// UnknownFormat is the verdict on records, kept at that path, that perch does not know.
func UnknownFormat(p *Pass, title, path string) Verdict {
	p.Problem("%s is in a form that perch does not know; a newer perch may", path)
	return Unknown("This version of " + title + " keeps records that perch does not know")
}

// LogReader reads turns from the log that a row names.
type LogReader func(path string) Decoder

var _ Reader = LogReader(nil)

// Turns implements Reader. It reads from the end, and no further back than it needs.
func (decode LogReader) Turns(ctx context.Context, a agent.Agent, n int) ([]agent.Turn, error) {
	// Turns are a small part of a log's bytes.
	const nearest, farthest, longestTurn = 4 << 20, 256 << 20, 16 << 20
	path := a.Local.Transcript
	for window := int64(nearest); path != ""; window *= 4 {
		records := decode(path)
		fold := records.Folded()
		fold.KeepTurns()
		file := files.Tail{Path: path, Longest: longestTurn}
		var err error
		if document, is := records.(Document); is {
			err = loadWhole(document)
		} else {
			err = file.Read(window, func() {}, records.Take)
		}
		if errors.Is(err, fs.ErrNotExist) {
			break
		}
		if err != nil {
			return nil, fmt.Errorf("cannot read its transcript: %w", err)
		}
		// The first turn of a window may have lost its start.
		if len(fold.Turns) > n || !file.Skipped || window >= farthest || ctx.Err() != nil {
			return fold.LastTurns(n), ctx.Err()
		}
	}
	return nil, nil
}

func loadWhole(document Document) error {
	err := document.Load()
	if err == nil && document.Folded().UnknownFormat {
		return errors.New("it is not in a form that perch knows")
	}
	return err
}
