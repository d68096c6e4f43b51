package tomlfile

import (
	"maps"
	"slices"
	"strings"
)

// Value is what a key is set to, or one item of a list.
type Value struct {
	doc  *document
	line int
	// data is a string, int64, float64, bool, time.Time, []Value or *Table.
	data any
}

func (d *document) newTable(line int) *Table {
	return &Table{doc: d, line: line, values: map[string]Value{}}
}

func (d *document) build(content string) (*Table, error) {
	root := d.newTable(1)
	current := root
	for rest, line := content+"\n", 1; rest != ""; {
		s := nextStatement(rest, line)
		rest, line = rest[len(s.text):], line+strings.Count(s.text, "\n")
		start := strings.TrimSpace(s.text)
		if start == "" || start[0] == '#' {
			continue
		}
		values, keys, err := s.parse()
		switch {
		case err != nil:
			line, message := s.explain(err)
			return nil, Fault{Path: d.Path, Line: line, Message: message}
		case start[0] == '[':
			current = root.open(keys[0], strings.HasPrefix(start, "[["), s.line)
		default:
			current.merge(values, s.line)
		}
	}
	return root, nil
}

// open returns the table that a heading begins.
func (t *Table) open(path []string, listed bool, line int) *Table {
	for _, key := range path[:len(path)-1] {
		t = t.child(key, line)
	}
	key := path[len(path)-1]
	if !listed {
		return t.child(key, line)
	}
	entry := t.doc.newTable(line)
	item := Value{t.doc, line, entry}
	if list, ok := t.values[key].data.([]Value); ok {
		t.values[key] = Value{t.doc, t.values[key].line, append(list, item)}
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
	t.keys, t.values[key] = append(t.keys, key), v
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
	case []map[string]any:
		return listOf(d, data, line)
	case []any:
		return listOf(d, data, line)
	}
	return Value{d, line, data}
}

func listOf[T any](d *document, items []T, line int) Value {
	list := make([]Value, len(items))
	for i, item := range items {
		list[i] = d.value(item, line)
	}
	return Value{d, line, list}
}
