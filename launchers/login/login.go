// Package login makes perch start when the person logs in: by an autostart entry, a LaunchAgent or the Run key.
package login

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"unicode"
	"unicode/utf8"

	"perch/core/sys/files"
)

// Item is this system's way to start perch at login.
type Item interface {
	// Path is the file that holds it, and empty where none does.
	Path() string
	// Where names it for the person.
	Where() string
	// Program returns what it starts, and empty while it is off.
	Program() (string, error)
	TurnOn(program string) error
	TurnOff() error
}

// format is how a file says what to start.
type format interface {
	compose(program string) ([]byte, error)
	// program returns empty for a file that is switched off.
	program(content []byte) (string, error)
}

// fileItem is an Item that is on while its file is there.
type fileItem struct {
	path string
	format
}

func (f fileItem) Path() string  { return f.path }
func (f fileItem) Where() string { return f.path }

func (f fileItem) Program() (string, error) {
	content, err := files.Read(f.path, 1<<20)
	if errors.Is(err, fs.ErrNotExist) {
		return "", nil
	}
	if err != nil {
		return "", err
	}
	return f.program(content)
}

func (f fileItem) TurnOn(program string) error {
	if unwritable(program) {
		return fmt.Errorf("a login item cannot name %q; move it, or link to it from ~/.local/bin", program)
	}
	content, err := f.compose(program)
	if err != nil {
		return err
	}
	if err := os.MkdirAll(filepath.Dir(f.path), 0o700); err != nil {
		return err
	}
	return files.Replace(f.path, content, 0o644)
}

func (f fileItem) TurnOff() error {
	if err := os.Remove(f.path); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}

// unwritable reports a path that neither a property list nor a desktop entry can hold.
func unwritable(program string) bool {
	return strings.ContainsFunc(program, func(r rune) bool {
		return r == utf8.RuneError || unicode.In(r, unicode.Cc, unicode.Noncharacter_Code_Point)
	})
}
