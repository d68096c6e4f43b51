// Package tomlfile reads a TOML file as people really save and type it, and
// says which entries it had to skip, where they are, and what would do instead.
package tomlfile

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"perch/core/sys/files"
	"perch/core/sys/text"
)

const sizeLimit = 1 << 20

// Mistake is something wrong at one line of a file.
type Mistake struct {
	Path    string
	Line    int
	Message string
	// NotUTF8 marks a warning of a byte that is not UTF-8. In a comment, such a byte costs nothing.
	NotUTF8 bool
}

func (f Mistake) Error() string {
	return fmt.Sprintf("%s:%d: %s", f.Path, f.Line, text.Fit(f.Message, 400))
}

// Read returns a file's content, for Parse. It refuses one over 1 MB.
func Read(path string) ([]byte, error) { return files.Read(path, sizeLimit) }

// Source is a file's content and what is needed to make sense of it.
type Source struct {
	// Path is what mistakes call the file.
	Path    string
	Content []byte
	// Home is what ~ stands for.
	Home string
}

// Parse hands the file's top table to read, and returns the mistakes in order.
// A key that read does not ask for is one of them. If the file is not TOML, the error is a Mistake and read is not called.
func Parse(source Source, read func(*Table)) ([]Mistake, error) {
	doc := &document{Source: source, headings: map[string]string{}}
	root, err := doc.build(decode(source.Content))
	if err != nil {
		return nil, err
	}
	root.visit(read)
	doc.reportUnknownKeys()
	slices.SortStableFunc(doc.mistakes, func(a, b Mistake) int { return cmp.Compare(a.Line, b.Line) })
	return doc.mistakes, nil
}

type document struct {
	Source
	mistakes    []Mistake
	unknownKeys []unknownKey
	// headings holds, for each valid key, the heading of the first table that has it.
	headings map[string]string
}

func (d *document) mistake(line int, format string, args ...any) {
	d.mistakes = append(d.mistakes, Mistake{Path: d.Path, Line: line, Message: fmt.Sprintf(format, args...)})
}

// unknownKey is a key that no reader asked for.
type unknownKey struct {
	table *Table
	key   string
}

// noteKeys notes the keys of a table that the file lacks, so that one of them at the top can be sent there.
func (d *document) noteKeys(heading string, read func(*Table)) {
	scratch := &document{Source: d.Source, headings: d.headings}
	absent := scratch.newTable(0)
	absent.heading = heading
	absent.visit(read)
}

func (d *document) reportUnknownKeys() {
	for _, s := range d.unknownKeys {
		cure := Suggest(s.key, s.table.valid)
		if heading, known := d.headings[fold(s.key)]; known && heading == "" {
			cure = "it belongs at the top of the file, above every [heading]"
		} else if known && heading != s.table.heading {
			cure = "it belongs under " + heading
		}
		d.mistake(s.table.values[s.key].line, "unknown key %q; %s", text.Cut(s.key, 60), cure)
	}
}

// Suggest names the valid word nearest to a wrong one, or all of them when none is near.
func Suggest(wrong string, valid []string) string {
	const longestWord = 60
	word := []rune(fold(wrong))
	word = word[:min(len(word), longestWord)]
	best := ""
	least := len(word)/3 + 2
	for _, candidate := range valid {
		steps := distance(word, []rune(fold(candidate)))
		// A part of the word, or another word with its stem, is near too.
		if stem := string(word[:min(len(word), 5)]); len(word) > 2 && (strings.Contains(fold(candidate), string(word)) || strings.HasPrefix(fold(candidate), stem)) {
			steps = min(steps, 2)
		}
		if steps < least {
			best = candidate
			least = steps
		}
	}
	switch {
	case best != "":
		return fmt.Sprintf("did you mean %q?", best)
	case len(valid) == 0:
		return "remove it"
	}
	return "use one of " + strings.Join(valid, ", ")
}

// distance is Levenshtein's.
func distance(a, b []rune) int {
	row := make([]int, len(b)+1)
	for j := range row {
		row[j] = j
	}
	for i := range a {
		diagonal := row[0]
		row[0] = i + 1
		for j := range b {
			if a[i] != b[j] {
				diagonal++
			}
			above := row[j+1]
			row[j+1] = min(diagonal, row[j]+1, above+1)
			diagonal = above
		}
	}
	return row[len(b)]
}
