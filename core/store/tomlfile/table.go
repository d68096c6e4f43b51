package tomlfile

import (
	"slices"
	"strings"
)

// Table is the top of a file, or what stands under a heading.
// Keys are found whatever their letter case, and with - for _.
type Table struct {
	doc  *document
	line int
	// heading is empty for the top of the file.
	heading string
	// headed is set once its own heading has been met, rather than that of a table within it.
	headed bool
	keys   []string
	values map[string]Value
	// valid holds the keys that the reader asked for, and used those of the file that they matched.
	valid []string
	used  map[string]bool
	// flawed is set once anything in it was skipped.
	flawed bool
}

// Reader makes a T of a value. Its error continues a sentence that starts with the key: "must be ...".
type Reader[T any] func(Value) (T, error)

// Set reads a key into target, and reports whether it did. A value that is absent or bad leaves target as it was.
func Set[T any](t *Table, key string, target *T, read Reader[T]) bool {
	found := t.find(key)
	if len(found) == 0 {
		return false
	}
	for _, again := range found[1:] {
		t.twice(key, found[0], again)
	}
	return assign(t, key, found[0], target, read)
}

// Require is Set for a key that must be there.
func Require[T any](t *Table, key string, target *T, read Reader[T]) bool {
	if !t.Has(key) {
		t.Reject("this entry needs " + key)
	}
	return Set(t, key, target, read)
}

func assign[T any](t *Table, key string, v Value, target *T, read Reader[T]) bool {
	if v.data == nil {
		t.flawed = true
		return false
	}
	value, err := read(v)
	if err != nil {
		t.doc.mistake(v.line, "%s %v", key, err)
		t.flawed = true
		return false
	}
	*target = value
	return true
}

// Visit passes on each key as it is spelled, in order. An error is a mistake at that key's line, worded as a Reader's.
func (t *Table) Visit(each func(key string, v Value) error) {
	for _, key := range t.keys {
		t.used[key] = true
		assign(t, key, t.values[key], new(bool), func(v Value) (bool, error) { return true, each(key, v) })
	}
}

// VisitOnce is Visit for keys that have several spellings, which name turns into one. A key that is set again is skipped.
func (t *Table) VisitOnce(name func(key string) string, each func(name string, v Value) error) {
	firsts := map[string]Value{}
	t.Visit(func(key string, v Value) error {
		if first, taken := firsts[name(key)]; taken {
			t.twice(key, first, v)
			return nil
		}
		firsts[name(key)] = v
		return each(name(key), v)
	})
}

// Table reads the [key] table, if there is one.
func (t *Table) Table(key string, read func(*Table)) {
	heading := "[" + key + "]"
	tables := t.tables(key, heading)
	if len(tables) == 0 {
		t.doc.noteKeys(heading, read)
		return
	}
	inner := joined(tables)
	inner.visit(read)
	t.flawed = t.flawed || inner.flawed
}

// joined makes one table of those under a heading that is repeated, so that no key overrides another unseen.
func joined(tables []*Table) *Table {
	first := tables[0]
	for _, later := range tables[1:] {
		for _, key := range later.keys {
			first.join(key, later.values[key])
		}
		first.flawed = first.flawed || later.flawed
	}
	return first
}

// Each reads the [[key]] entries. One with any mistake is left out whole: half a rule is another rule.
func Each[T any](t *Table, key string, read func(*Table) T) []T {
	var entries []T
	for _, inner := range t.tables(key, "[["+key+"]]") {
		var entry T
		inner.visit(func(inner *Table) { entry = read(inner) })
		if !inner.flawed {
			entries = append(entries, entry)
		}
	}
	return entries
}

// Reject records a mistake of the table as a whole, at its heading.
func (t *Table) Reject(message string) {
	t.doc.mistake(t.line, "%s", message)
	t.flawed = true
}

// Understood reports whether every key so far has been read, with no mistake.
func (t *Table) Understood() bool { return !t.flawed && len(t.used) == len(t.keys) }

// Flawed reports whether anything that has been read so far was skipped.
func (t *Table) Flawed() bool { return t.flawed }

// Has reports whether a key is there, with a good value or a bad one.
func (t *Table) Has(key string) bool { return len(t.find(key)) > 0 }

// Empty reports whether the table has no key at all.
func (t *Table) Empty() bool { return len(t.keys) == 0 }

// tables takes single and double brackets alike.
func (t *Table) tables(key, heading string) []*Table {
	var tables []*Table
	for _, v := range t.find(key) {
		for _, item := range v.items() {
			switch inner := item.data.(type) {
			case *Table:
				inner.heading = heading
				tables = append(tables, inner)
			case nil:
				t.flawed = true
			default:
				t.doc.mistake(item.line, "%s must be a heading, %s, with its keys on the lines below", key, heading)
				t.flawed = true
			}
		}
	}
	return tables
}

func (t *Table) find(key string) []Value {
	if !slices.Contains(t.valid, key) {
		t.valid = append(t.valid, key)
	}
	if _, known := t.doc.headings[fold(key)]; !known {
		t.doc.headings[fold(key)] = t.heading
	}
	var found []Value
	wanted := fold(key)
	for _, written := range t.keys {
		if fold(written) == wanted {
			t.used[written] = true
			found = append(found, t.values[written])
		}
	}
	return found
}

func (t *Table) visit(read func(*Table)) {
	t.used = map[string]bool{}
	read(t)
	for _, key := range t.keys {
		if !t.used[key] {
			t.doc.unknownKeys = append(t.doc.unknownKeys, unknownKey{t, key})
			t.flawed = true
		}
	}
}

func fold(word string) string {
	return strings.ReplaceAll(strings.ToLower(strings.TrimSpace(word)), "-", "_")
}
