package files

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"io/fs"
	"os"
)

const chunkSize = 32 << 10

// Tail follows a file of lines at a cost that does not depend on its size.
type Tail struct {
	Path string
	// Longest, if set, is the length past which a line is passed over rather than held in memory.
	Longest int
	// PassedOver, if set, gets the start of each such line.
	PassedOver func(start []byte)
	file       fs.FileInfo
	// offset is where the next line starts, unless midLine is set.
	offset  int64
	midLine bool
	// searched is where the last read ended. Between offset and there lies no newline.
	searched int64
	// Skipped is set when the last read began past the start of the file.
	Skipped bool
}

// Read passes on the whole lines that are new. If the file was replaced, or more than
// window bytes are unread, it calls restart and goes on from at most that far before the end.
func (t *Tail) Read(window int64, restart func(), each func(line []byte)) error {
	file, info, err := Open(t.Path)
	if err != nil {
		return err
	}
	defer file.Close()
	size := info.Size()
	if t.file == nil || !os.SameFile(t.file, info) || size < t.offset || size-t.offset > window {
		// Starting a byte early keeps a line that begins right at the window's edge.
		t.offset = max(size-window-1, 0)
		t.midLine = t.offset > 0
		t.Skipped = t.offset > 0
		t.searched = 0
		restart()
	}
	t.file = info
	from := t.searched
	// A line that comes in many writes is read again only when its end is there.
	t.searched = size
	if from > t.offset && from <= size && !hasNewline(io.NewSectionReader(file, from, size-from)) {
		if t.midLine {
			t.offset = size - 1
		}
		if t.Longest == 0 || size-t.offset <= int64(t.Longest+chunkSize) {
			return nil
		}
	}
	err = eachPiece(io.NewSectionReader(file, t.offset, size-t.offset), t.Longest, func(piece []byte) {
		t.offset += int64(len(piece))
		ends := piece[len(piece)-1] == '\n'
		if ends && !t.midLine {
			each(piece)
		} else if !t.midLine && t.PassedOver != nil {
			t.PassedOver(piece)
		}
		t.midLine = !ends
	})
	if err != nil {
		t.searched = 0
	}
	return err
}

// hasNewline is also true if it cannot tell.
func hasNewline(source io.Reader) bool {
	for chunk := make([]byte, chunkSize); ; {
		n, err := source.Read(chunk)
		if found := bytes.IndexByte(chunk[:n], '\n') >= 0; found || err != nil {
			return found || !errors.Is(err, io.EOF)
		}
	}
}

// Begun reports whether the file has been read before.
func (t *Tail) Begun() bool { return t.file != nil }

// Rewind makes the next Read start afresh.
func (t *Tail) Rewind() { t.file = nil }

// EachLine leaves out a last line with no newline: its writer has not finished.
func EachLine(source *io.SectionReader, each func(line []byte)) error {
	return eachPiece(source, 0, each)
}

// eachPiece is EachLine, but gives a line in pieces once it is past longest, unless that is zero.
func eachPiece(source *io.SectionReader, longest int, each func(piece []byte)) error {
	reader := bufio.NewReaderSize(source, int(min(source.Size(), chunkSize)))
	var long []byte
	for {
		chunk, err := reader.ReadSlice('\n')
		switch {
		case errors.Is(err, bufio.ErrBufferFull):
			long = append(long, chunk...)
			if longest > 0 && len(long) > longest {
				each(long)
				long = long[:0]
			}
		case errors.Is(err, io.EOF):
			return nil
		case err != nil:
			return err
		case len(long) > 0:
			long = append(long, chunk...)
			each(long)
			long = long[:0]
		default:
			each(chunk)
		}
	}
}
