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
	keys    []string
	values  map[string]Value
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
	if len(t.find(key)) == 0 {
		t.Reject("this entry needs " + key)
	}
	return Set(t, key, target, read)
}

func assign[T any](t *Table, key string, v Value, target *T, read Reader[T]) bool {
	value, err := read(v)
	if err != nil {
		t.doc.fault(v.line, "%s %v", key, err)
		t.flawed = true
		return false
	}
	*target = value
	return true
}

// All reads a table whose keys are the person's own, such as variables. They keep their spelling.
func All[T any](t *Table, read Reader[T]) map[string]T {
	all := map[string]T{}
	t.Visit(func(key string, v Value) error {
		value, err := read(v)
		if err == nil {
			all[key] = value
		}
		return err
	})
	return all
}

// Visit passes on each key as it is spelled, in order. An error is a fault at that key's line, worded as a Reader's.
func (t *Table) Visit(each func(key string, v Value) error) {
	for _, key := range t.keys {
		t.used[key] = true
		assign(t, key, t.values[key], new(bool), func(v Value) (bool, error) { return true, each(key, v) })
	}
}

// Table reads the [key] table, if there is one.
func (t *Table) Table(key string, read func(*Table)) {
	heading := "[" + key + "]"
	tables := t.tables(key, heading)
	if len(tables) == 0 {
		t.doc.learn(heading, read)
	}
	for _, inner := range tables {
		inner.visit(read)
		t.flawed = t.flawed || inner.flawed
	}
}

// Each reads the [[key]] entries. One with any fault is left out whole: half a rule is another rule.
func Each[T any](t *Table, key string, read func(*Table) T) []T {
	var entries []T
	for _, inner := range t.tables(key, "[["+key+"]]") {
		var entry T
		if inner.visit(func(inner *Table) { entry = read(inner) }); !inner.flawed {
			entries = append(entries, entry)
		}
	}
	return entries
}

// Reject records a fault of the table as a whole, at its heading.
func (t *Table) Reject(message string) {
	t.doc.fault(t.line, "%s", message)
	t.flawed = true
}

// Understood reports whether every key so far has been read, with no fault.
func (t *Table) Understood() bool { return !t.flawed && len(t.used) == len(t.keys) }

// Empty reports whether the table has no key at all.
func (t *Table) Empty() bool { return len(t.keys) == 0 }

// tables takes single and double brackets alike.
func (t *Table) tables(key, heading string) []*Table {
	var tables []*Table
	for _, v := range t.find(key) {
		for _, item := range v.items() {
			if inner, ok := item.data.(*Table); ok {
				inner.heading, tables = heading, append(tables, inner)
			} else {
				t.doc.fault(item.line, "%s must be a heading, %s, with its keys on the lines below", key, heading)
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
	if _, known := t.doc.homes[fold(key)]; !known {
		t.doc.homes[fold(key)] = t.heading
	}
	var found []Value
	wanted := fold(key)
	for _, written := range t.keys {
		if fold(written) == wanted {
			t.used[written], found = true, append(found, t.values[written])
		}
	}
	return found
}

func (t *Table) visit(read func(*Table)) {
	t.used = map[string]bool{}
	read(t)
	for _, key := range t.keys {
		if !t.used[key] {
			t.doc.strays = append(t.doc.strays, stray{t, key})
			t.flawed = true
		}
	}
}

func fold(word string) string {
	return strings.ReplaceAll(strings.ToLower(strings.TrimSpace(word)), "-", "_")
}
