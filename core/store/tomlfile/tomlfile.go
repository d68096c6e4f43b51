// Package tomlfile reads a TOML file as people really save and type it, and
// says which entries it had to skip, where they are, and what would do instead.
package tomlfile

import (
	"cmp"
	"fmt"
	"slices"

	"perch/core/sys/files"
	"perch/core/sys/text"
)

const sizeLimit = 1 << 20

// Fault is something wrong at one line of a file.
type Fault struct {
	Path    string
	Line    int
	Message string
}

func (f Fault) Error() string {
	return fmt.Sprintf("%s:%d: %s", f.Path, f.Line, text.Cut(text.Line(f.Message), 400))
}

// Read returns a file's content, for Parse. It refuses one over 1 MB.
func Read(path string) ([]byte, error) { return files.Read(path, sizeLimit) }

// Source is a file's content and what is needed to make sense of it.
type Source struct {
	// Path is what faults call the file.
	Path    string
	Content []byte
	// Home is what ~ stands for.
	Home string
}

// Parse hands the file's top table to read, and returns the entries that were skipped, in order.
// A key that read does not ask for is one of them. If the file is not TOML, the error is a Fault and read is not called.
func Parse(source Source, read func(*Table)) ([]Fault, error) {
	doc := &document{Source: source, homes: map[string]string{}}
	root, err := doc.build(decode(source.Content))
	if err != nil {
		return nil, err
	}
	root.visit(read)
	doc.reportStrays()
	slices.SortStableFunc(doc.faults, func(a, b Fault) int { return cmp.Compare(a.Line, b.Line) })
	return doc.faults, nil
}

type document struct {
	Source
	faults []Fault
	strays []stray
	// homes holds, for each valid key, the heading of the first table that has it.
	homes map[string]string
}

func (d *document) fault(line int, format string, args ...any) {
	d.faults = append(d.faults, Fault{Path: d.Path, Line: line, Message: fmt.Sprintf(format, args...)})
}
