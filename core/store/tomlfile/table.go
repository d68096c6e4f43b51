package tomlfile

import (
	"maps"
	"slices"
	"strings"

	"perch/core/sys/text"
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
		t.doc.fault(v.line, "%s %v", key, err)
		t.flawed = true
		return false
	}
	*target = value
	return true
}

// Visit passes on each key as it is spelled, in order. An error is a fault at that key's line, worded as a Reader's.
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
		t.doc.learn(heading, read)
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

// Each reads the [[key]] entries. One with any fault is left out whole: half a rule is another rule.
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

// Reject records a fault of the table as a whole, at its heading.
func (t *Table) Reject(message string) {
	t.doc.fault(t.line, "%s", message)
	t.flawed = true
}

// Understood reports whether every key so far has been read, with no fault.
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
			t.doc.strays = append(t.doc.strays, stray{t, key})
			t.flawed = true
		}
	}
}

func fold(word string) string {
	return strings.ReplaceAll(strings.ToLower(strings.TrimSpace(word)), "-", "_")
}

// Value is what a key is set to, or one item of a list.
type Value struct {
	doc  *document
	line int
	// data is a string, []Value or *Table. It is nil for what was not UTF-8, which has had its warning.
	data any
}

func (d *document) newTable(line int) *Table {
	return &Table{doc: d, line: line, values: map[string]Value{}}
}

func (d *document) build(content string) (*Table, error) {
	root := d.newTable(1)
	current, garbledHeading := root, false
	for s := range statements(content) {
		d.warnOfBytes(s)
		if s.startsWith("#") {
			continue
		}
		values, keys, err := s.parse()
		switch {
		case err != nil:
			line, message := s.explain(err)
			return nil, Fault{Path: d.Path, Line: line, Message: message}
		case s.startsWith("["):
			current = root.open(keys[0], s.startsWith("[["), s.line)
			garbledHeading = s.garbled
			current.flawed = current.flawed || s.garbled
		case s.garbled || garbledHeading:
			// The key stays, so that what depends on it is left out as for any bad value.
			parent, key := current.parent(keys[len(keys)-1], s.line)
			parent.add(key, Value{doc: d, line: s.line})
		default:
			current.merge(values, s.line)
		}
	}
	return root, nil
}

func (d *document) warnOfBytes(s statement) {
	message := "this line is not UTF-8; " + saveAsUTF8
	if s.garbled && !s.startsWith("#") {
		message = "this line is not UTF-8, so its entry is skipped; " + saveAsUTF8
	}
	for _, number := range text.BadLines(s.text) {
		d.faults = append(d.faults, Fault{Path: d.Path, Line: s.line + number - 1, Message: message, NotUTF8: true})
	}
}

// parent returns the table that holds the end of a dotted key, and that end.
func (t *Table) parent(path []string, line int) (*Table, string) {
	for _, key := range path[:len(path)-1] {
		t = t.child(key, line)
	}
	return t, path[len(path)-1]
}

// open returns the table that a heading begins.
func (t *Table) open(path []string, listed bool, line int) *Table {
	t, key := t.parent(path, line)
	before := t.values[key]
	inner, isTable := before.data.(*Table)
	if !listed && !before.IsList() && (!isTable || !inner.headed) {
		inner = t.child(key, line)
		inner.headed = true
		return inner
	}
	// A heading that comes again begins another entry, in single brackets too.
	entry := t.doc.newTable(line)
	item := Value{t.doc, line, entry}
	if isTable || before.IsList() {
		t.values[key] = Value{t.doc, before.line, append(before.items(), item)}
	} else {
		t.add(key, Value{t.doc, line, []Value{item}})
	}
	return entry
}

// child returns the table at a key, or the last of the list there, and makes it if need be.
func (t *Table) child(key string, line int) *Table {
	data := t.values[key].data
	if list, ok := data.([]Value); ok && len(list) > 0 {
		data = list[len(list)-1].data
	}
	child, ok := data.(*Table)
	if !ok {
		child = t.doc.newTable(line)
		t.add(key, Value{t.doc, line, child})
	}
	return child
}

func (t *Table) merge(values map[string]any, line int) {
	for _, key := range slices.Sorted(maps.Keys(values)) {
		if inner, ok := values[key].(map[string]any); ok {
			t.child(key, line).merge(inner, line)
		} else {
			t.add(key, t.doc.value(values[key], line))
		}
	}
}

func (t *Table) add(key string, v Value) {
	if first, taken := t.values[key]; taken {
		t.twice(key, first, v)
		return
	}
	t.keys = append(t.keys, key)
	t.values[key] = v
}

// join is add, but a table where there is one already counts as its heading repeated.
func (t *Table) join(key string, v Value) {
	if first := t.values[key]; first.tables() != nil && v.tables() != nil {
		t.values[key] = Value{t.doc, first.line, append(first.items(), v.items()...)}
		return
	}
	t.add(key, v)
}

func (t *Table) twice(key string, first, again Value) {
	t.doc.fault(again.line, "%s is already set on line %d; remove one of the two", key, first.line)
	t.flawed = true
}

func (d *document) value(data any, line int) Value {
	switch data := data.(type) {
	case map[string]any:
		table := d.newTable(line)
		table.merge(data, line)
		return Value{d, line, table}
	case []any:
		list := make([]Value, len(data))
		for i, item := range data {
			list[i] = d.value(item, line)
		}
		return Value{d, line, list}
	}
	return Value{d, line, data}
}
