package host

import (
	"cmp"
	_ "embed" // for the default keys
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"perch/core/host/script"
	"perch/core/term/keys"
)

// defaultBindings is what `tmux list-keys` prints in 3.6 with no configuration, less its padding.
//
//go:embed keys.txt
var defaultBindings string

// defaultNotes describes the keys of the prefix table.
//
//go:embed notes.txt
var defaultNotes string

// keyTable is bindings by the name of their key.
type keyTable map[string]binding

type binding struct {
	commands []script.Line
	repeats  bool
	note     string
}

func keyCommands() map[string]handler {
	return map[string]handler{
		"bind-key":   {"nrTN", ofNothing, bindKey},
		"unbind-key": {"anqT", ofNothing, unbindKey},
		"list-keys":  {"1NT", ofNothing, listKeys},
	}
}

// defaultKeys keeps the bindings of commands that are left out, so that their keys say so.
func defaultKeys() map[string]keyTable {
	notes := map[string]string{}
	for line := range strings.Lines(defaultNotes) {
		key, note, _ := strings.Cut(strings.TrimSpace(line), " ")
		notes["prefix "+key] = note
	}
	tables := map[string]keyTable{"root": {}, "prefix": {}, "copy-mode": {}, "copy-mode-vi": {}}
	spec, _ := script.Find("bind-key")
	lines, _ := script.Parse(defaultBindings, func(string) string { return "" })
	for _, line := range lines {
		bind, _ := spec.Read(line[1:])
		table := bind.Get('T')
		key := bind.Arg(0)
		tables[table][key] = binding{commands: script.FromArgs(bind.Args[1:]), repeats: bind.Has('r'), note: notes[table+" "+key]}
	}
	return tables
}

// keyName returns the one spelling of a key under which it is bound.
func keyName(name string) (string, error) {
	mouse := regexp.MustCompile(`^(C-)?(M-)?(S-)?(Wheel(Up|Down)|(Mouse(Down|Up|Drag|DragEnd)|(Second|Double|Triple)Click)[123])(Pane|Border|Status(Left|Right|Default)?|Scrollbar(Up|Down|Slider))$`)
	if name == "Any" || mouse.MatchString(name) {
		return name, nil
	}
	key, known := keys.Parse(name)
	if !known {
		return "", fmt.Errorf("unknown key: %s", name)
	}
	return key.String(), nil
}

// bind takes its commands as one line of text, or as words.
func (h *host) bind(table, key string, words []string, b binding) (err error) {
	key, err = keyName(key)
	if err != nil {
		return err
	}
	b.commands = script.FromArgs(words)
	switch len(words) {
	case 0:
		b.commands = h.tables[table][key].commands
	case 1:
		b.commands, err = h.parse(words[0])
		if err != nil {
			return err
		}
	}
	if _, err := h.checkAll(b.commands); err != nil && len(words) > 0 {
		return err
	}
	if h.tables[table] == nil {
		h.tables[table] = keyTable{}
	}
	h.tables[table][key] = b
	return nil
}

func (h *host) unbind(table, key string) error {
	key, err := keyName(key)
	delete(h.tables[table], key)
	return err
}

func (c *cmdContext) table() string {
	if c.Has('n') {
		return "root"
	}
	return cmp.Or(c.Get('T'), "prefix")
}

func bindKey(c *cmdContext) error {
	return c.bind(c.table(), c.Arg(0), c.Args[1:], binding{repeats: c.Has('r'), note: c.Get('N')})
}

func unbindKey(c *cmdContext) error {
	if c.Has('a') {
		clear(c.tables[c.table()])
		return nil
	}
	return c.unlessQuiet(c.unbind(c.table(), c.Arg(0)))
}

func listKeys(c *cmdContext) (err error) {
	var wanted string
	if len(c.Args) > 0 {
		wanted, err = keyName(c.Arg(0))
		if err != nil {
			return err
		}
	}
	if c.Has('T') && c.tables[c.table()] == nil {
		return fmt.Errorf("table %s doesn't exist", c.table())
	}
	var lines []string
	for _, table := range slices.Sorted(maps.Keys(c.tables)) {
		for _, key := range slices.Sorted(maps.Keys(c.tables[table])) {
			if line := c.describe(table, key); line != "" && table == cmp.Or(c.Get('T'), table) && key == cmp.Or(wanted, key) {
				lines = append(lines, line)
			}
		}
	}
	switch {
	case len(lines) == 0 && wanted != "":
		return fmt.Errorf("unknown key: %s", c.Arg(0))
	case len(lines) > 0 && c.Has('1') && c.client.attached():
		c.client.showNotice(lines[0])
	case len(lines) > 0 && c.Has('1'):
		c.println(lines[0])
	case len(lines) > 0:
		c.println(strings.Join(lines, "\n"))
	}
	return nil
}

// describe returns a binding as a command that would make it, or with -N as its note.
func (c *cmdContext) describe(table, key string) string {
	b := c.tables[table][key]
	if c.Has('N') {
		if table == "prefix" {
			key = c.optionFor(c.current(), "prefix") + " " + key
		}
		if b.note == "" {
			return ""
		}
		return fmt.Sprintf("%-12s %s", key, b.note)
	}
	line := script.Line{"bind-key", "-T", table, key}
	if b.repeats {
		line = slices.Insert(line, 1, "-r")
	}
	for i, command := range b.commands {
		if i > 0 {
			line = append(line, ";")
		}
		line = append(line, command...)
	}
	return line.String()
}
