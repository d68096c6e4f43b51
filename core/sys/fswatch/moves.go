package fswatch

import (
	"io/fs"
	"os"
	"path/filepath"
)

// checksPerPoll keeps the cost of idling the same for any number of paths.
const checksPerPoll = 6

// moves finds the watches that a folder further up took with it when it was moved, which gives no event.
type moves struct {
	// watched holds the file that each path named when its watch began.
	watched map[string]fs.FileInfo
	turn    []string
}

// check looks at the next few paths, and at all of them if one names another file by now. It returns those that do.
func (m *moves) check() (moved []string) {
	if len(m.turn) == 0 {
		for path := range m.watched {
			// A watched folder answers for its entries.
			if m.watched[filepath.Dir(path)] == nil {
				m.turn = append(m.turn, path)
			}
		}
	}
	next := m.turn[:min(len(m.turn), checksPerPoll)]
	m.turn = m.turn[len(next):]
	for _, path := range next {
		if !m.moved(path) {
			continue
		}
		for path := range m.watched {
			if m.moved(path) {
				moved = append(moved, path)
			}
		}
		break
	}
	return moved
}

func (m *moves) moved(path string) bool {
	before := m.watched[path]
	if before == nil {
		return false
	}
	now, err := os.Stat(path)
	return err != nil || !os.SameFile(before, now)
}
