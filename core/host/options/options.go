// Package options holds the host's options, under tmux's names and with its inheritance.
package options

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"perch/core/store/tomlfile"
)

// Level is what an option belongs to.
type Level int

// The levels. A pane can have any option of a window.
const (
	Server Level = iota
	Session
	Window
)

// Option is one that can be set.
type Option struct {
	Name    string
	Level   Level
	initial string
	// check returns the value as it is stored.
	check func(string) (string, error)
}

// Find returns the option with a name, or with a start that no other has. Any name that starts with @ is the person's own.
func Find(name string) (Option, error) {
	if strings.HasPrefix(name, "@") {
		return Option{Name: name, Level: Session, check: anyText}, nil
	}
	var found []Option
	var names []string
	for _, o := range All() {
		if o.Name == name {
			return o, nil
		}
		names = append(names, o.Name)
		if strings.HasPrefix(o.Name, name) {
			found = append(found, o)
		}
	}
	if len(found) != 1 {
		return Option{}, fmt.Errorf("the host has no option %s; %s", name, tomlfile.Suggest(name, names))
	}
	return found[0], nil
}

// Set is the options of one thing, over those that it inherits.
type Set struct {
	parent *Set
	values map[string]string
}

// Global returns every option at its default.
func Global() *Set {
	s := (*Set)(nil).Child()
	for _, o := range All() {
		s.values[o.Name] = o.initial
	}
	return s
}

// Child returns an empty set that inherits from this one.
func (s *Set) Child() *Set { return &Set{parent: s, values: map[string]string{}} }

// Inherit changes the set that this one inherits from.
func (s *Set) Inherit(parent *Set) { s.parent = parent }

// Own returns a value that is set here rather than inherited.
func (s *Set) Own(name string) (string, bool) {
	value, set := s.values[name]
	return value, set
}

// Names returns those of the options that have a value here or above, sorted.
func (s *Set) Names() (names []string) {
	for ; s != nil; s = s.parent {
		names = slices.AppendSeq(names, maps.Keys(s.values))
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// Text returns an option's value, or "".
func (s *Set) Text(name string) string {
	for ; s != nil; s = s.parent {
		if value, set := s.values[name]; set {
			return value
		}
	}
	return ""
}

// On reports whether a flag is on.
func (s *Set) On(name string) bool { return s.Text(name) == "on" }

// Int returns a number.
func (s *Set) Int(name string) int {
	n, _ := strconv.Atoi(s.Text(name))
	return n
}

// Put sets an option, if the value is one that it can have.
func (s *Set) Put(o Option, value string) error {
	value, err := o.check(value)
	if err != nil {
		return fmt.Errorf("%s %w", o.Name, err)
	}
	s.values[o.Name] = value
	return nil
}

// Unset goes back to the inherited value, or at the top to the default.
func (s *Set) Unset(o Option) {
	delete(s.values, o.Name)
	if s.parent == nil && o.Name[0] != '@' {
		s.values[o.Name] = o.initial
	}
}

// Length reads a number of cells, or a percentage of whole.
func Length(text string, whole int) (int, error) {
	digits, percent := strings.CutSuffix(text, "%")
	n, err := strconv.ParseUint(digits, 10, 16)
	if err != nil {
		return 0, fmt.Errorf("must be a number or a percentage, not %q", text)
	}
	if percent {
		return whole * int(n) / 100, nil
	}
	return int(n), nil
}
