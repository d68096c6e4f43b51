package tomlfile

import (
	"fmt"
	"strings"

	"perch/core/sys/text"
)

// stray is a key that no reader asked for.
type stray struct {
	table *Table
	key   string
}

// learn notes the keys of a table that the file lacks, so that one of them at the top can be sent there.
func (d *document) learn(heading string, read func(*Table)) {
	scratch := &document{Source: d.Source, homes: d.homes}
	absent := scratch.newTable(0)
	absent.heading = heading
	absent.visit(read)
}

func (d *document) reportStrays() {
	for _, s := range d.strays {
		cure := Suggest(s.key, s.table.valid)
		if heading, known := d.homes[fold(s.key)]; known && heading == "" {
			cure = "it belongs at the top of the file, above every [heading]"
		} else if known && heading != s.table.heading {
			cure = "it belongs under " + heading
		}
		d.fault(s.table.values[s.key].line, "unknown key %q; %s", text.Cut(s.key, 60), cure)
	}
}

// Suggest names the valid word nearest to a wrong one, or all of them when none is near.
func Suggest(wrong string, valid []string) string {
	const longestWord = 60
	word := []rune(fold(wrong))
	word = word[:min(len(word), longestWord)]
	best, least := "", len(word)/3+2
	for _, candidate := range valid {
		steps := distance(word, []rune(fold(candidate)))
		// A part of the word, or another word with its stem, is near too.
		if stem := string(word[:min(len(word), 5)]); len(word) > 2 && (strings.Contains(fold(candidate), string(word)) || strings.HasPrefix(fold(candidate), stem)) {
			steps = min(steps, 2)
		}
		if steps < least {
			best, least = candidate, steps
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
			diagonal, row[j+1] = row[j+1], min(diagonal, row[j]+1, row[j+1]+1)
		}
	}
	return row[len(b)]
}
