package tomlfile

import (
	"errors"
	"fmt"
	"math"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/BurntSushi/toml"

	"perch/core/sys/text"
)

// Value is what a key is set to, or one item of a list.
type Value struct {
	doc  *document
	line int
	// data is a string, []Value or *Table. It is nil for what was not UTF-8, which has had its warning.
	data any
}

// IsList reports whether the value is in brackets.
func (v Value) IsList() bool {
	_, is := v.data.([]Value)
	return is
}

func (v Value) items() []Value {
	if list, ok := v.data.([]Value); ok {
		return list
	}
	return []Value{v}
}

// Text reads text exactly as it was typed, in quotes or not: 3.10 is "3.10", and ON is "ON".
func Text(v Value) (string, error) {
	s, ok := v.data.(string)
	if !ok {
		return "", errors.New("must be text in quotes")
	}
	return s, nil
}

// Plain is Text for a setting that takes a number, which TOML can write in several ways: 1_000, 1e3 and 0x3E8 are "1000".
func Plain(v Value) (string, error) {
	s, err := Text(v)
	var parsed struct{ Number any }
	if bareValue.MatchString(s) && toml.Unmarshal([]byte("Number = "+s), &parsed) == nil {
		switch parsed.Number.(type) {
		case int64, float64:
			return fmt.Sprint(parsed.Number), nil
		}
	}
	return s, err
}

// Word reads text that is not empty, without the spaces around it.
func Word(v Value) (string, error) {
	s, err := Text(v)
	s = strings.TrimSpace(s)
	if err == nil && s == "" {
		err = errors.New("must not be empty")
	}
	return s, err
}

// Bool reads true or false, and the other words for them.
func Bool(v Value) (bool, error) {
	s, _ := Plain(v)
	switch fold(s) {
	case "true", "yes", "on", "1":
		return true, nil
	case "false", "no", "off", "0":
		return false, nil
	}
	return false, errors.New("must be true or false")
}

// Number reads a number between two bounds, in quotes or not.
func Number(least, most float64) Reader[float64] {
	return func(v Value) (float64, error) {
		s, _ := Plain(v)
		n, err := strconv.ParseFloat(strings.TrimSpace(s), 64)
		if err != nil || math.IsNaN(n) || n < least || n > most {
			return 0, fmt.Errorf("must be a number from %v to %v", least, most)
		}
		return n, nil
	}
}

// OneOf reads one of some words, in any letter case.
func OneOf[T ~string](choices ...T) Reader[T] {
	return func(v Value) (T, error) {
		s, err := Word(v)
		if err != nil {
			return "", err
		}
		words := make([]string, len(choices))
		for i, choice := range choices {
			words[i] = string(choice)
			if fold(words[i]) == fold(s) {
				return choice, nil
			}
		}
		return "", fmt.Errorf("cannot be %q; %s", text.Cut(s, 60), Suggest(s, words))
	}
}

// List reads a list, or a single item without the brackets.
func List[T any](item Reader[T]) Reader[[]T] {
	return func(v Value) ([]T, error) {
		list := []T{}
		for _, each := range v.items() {
			read, err := item(each)
			if err != nil {
				return nil, err
			}
			list = append(list, read)
		}
		return list, nil
	}
}

// Path reads a path, relative or not, with the home folder put in for ~ or $HOME.
func Path(v Value) (string, error) {
	s, err := Word(v)
	if err == nil && strings.ContainsAny(s, escaped) {
		return "", errEscape
	}
	return v.doc.expand(s), err
}

// escaped holds what TOML makes of a backslash in double quotes, and no path has.
const escaped = "\x00\b\t\n\f\r\x1b"

var errEscape = errors.New(`has a backslash that was read as an escape; put the path in single quotes, as in 'C:\new'`)

// FullPath reads a path that does not depend on where perch was started.
func FullPath(v Value) (string, error) {
	path, err := Path(v)
	if err == nil && !filepath.IsAbs(path) {
		err = errors.New("must be a full path, or start with ~/")
	}
	return filepath.Clean(path), err
}

// Command reads a program and its arguments. No shell sees them; only ~ is expanded.
func Command(v Value) ([]string, error) {
	argv, err := List(Text)(v)
	if err != nil || len(argv) == 0 || argv[0] == "" || !v.IsList() && strings.Contains(argv[0], " ") {
		return nil, errors.New(`must be a program and its arguments, each in quotes: ["program", "argument"]`)
	}
	if strings.ContainsAny(argv[0], escaped) {
		return nil, errEscape
	}
	for i := range argv {
		if i == 0 || strings.HasPrefix(argv[i], "~/") {
			argv[i] = v.doc.expand(argv[i])
		}
	}
	return argv, nil
}

func (d *document) expand(path string) string {
	for _, home := range []string{"~", "$HOME", "${HOME}", "%USERPROFILE%"} {
		if rest, ok := strings.CutPrefix(path, home); ok && (rest == "" || rest[0] == '/' || rest[0] == '\\') {
			return d.Home + rest
		}
	}
	return path
}

// Table reads a value that is itself a table, under a key of the person's own.
func (v Value) Table(read func(*Table)) error {
	tables := v.tables()
	if tables == nil {
		return errors.New("must be a heading, with its keys on the lines below")
	}
	joined(tables).visit(read)
	return nil
}

// tables returns nil unless the value is a table, or a list of nothing else.
func (v Value) tables() (tables []*Table) {
	for _, item := range v.items() {
		inner, ok := item.data.(*Table)
		if !ok {
			return nil
		}
		tables = append(tables, inner)
	}
	return tables
}
