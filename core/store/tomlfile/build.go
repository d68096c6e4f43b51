package tomlfile

import (
	"maps"
	"slices"

	"perch/core/sys/text"
)

// The statements of a file are put together into tables here, each value with its line.

func (d *document) newTable(line int) *Table {
	return &Table{doc: d, line: line, values: map[string]Value{}}
}

func (d *document) build(content string) (*Table, error) {
	root := d.newTable(1)
	current := root
	garbledHeading := false
	for s := range statements(content) {
		d.warnOfBytes(s)
		if s.startsWith("#") {
			continue
		}
		values, keys, err := s.parse()
		switch {
		case err != nil:
			line, message := s.explain(err)
			return nil, Mistake{Path: d.Path, Line: line, Message: message}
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
		d.mistakes = append(d.mistakes, Mistake{Path: d.Path, Line: s.line + number - 1, Message: message, NotUTF8: true})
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
	t.doc.mistake(again.line, "%s is already set on line %d; remove one of the two", key, first.line)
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
