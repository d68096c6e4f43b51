package host

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path/filepath"
	"strings"

	"perch/core/host/options"
	"perch/core/store/tomlfile"
	"perch/core/sys/text"
)

// defaultsFromEnv takes the defaults that follow from the person's shell and editor.
func (h *host) defaultsFromEnv() {
	if shell := h.env["SHELL"].value; filepath.IsAbs(shell) {
		h.logIf(put(h.options, "default-shell", shell))
	}
	if strings.Contains(filepath.Base(cmp.Or(h.env["VISUAL"].value, h.env["EDITOR"].value)), "vi") {
		h.logIf(put(h.options, "mode-keys", "vi"))
	}
}

func (h *host) loadSettings() { h.faults = h.applySettings(h.Settings) }

// applySettings reads an mplex.toml, and returns what it had to skip.
func (h *host) applySettings(path string) (skipped []string) {
	content, err := tomlfile.Read(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	var mistakes []tomlfile.Mistake
	if err == nil {
		mistakes, err = tomlfile.Parse(tomlfile.Source{Path: path, Content: content, Home: h.Home}, func(top *tomlfile.Table) {
			top.Table("options", func(t *tomlfile.Table) { t.VisitOnce(optionName, h.optionEntry) })
			top.Table("keys", h.keyEntries)
		})
	}
	if err != nil {
		return []string{text.Line(err.Error())}
	}
	for _, mistake := range mistakes {
		skipped = append(skipped, text.Line(mistake.Error()))
	}
	return skipped
}

// optionName takes any letter case and _ for -, except in an option of the person's own.
func optionName(typed string) string {
	if strings.HasPrefix(typed, "@") {
		return typed
	}
	name := strings.ReplaceAll(strings.ToLower(typed), "_", "-")
	if o, err := options.Find(name); err == nil {
		return o.Name
	}
	return name
}

func (h *host) optionEntry(name string, v tomlfile.Value) error {
	value, err := tomlfile.Text(v)
	if err != nil {
		return err
	}
	o, err := options.Find(name)
	if err != nil {
		return skippedBecause(err)
	}
	err = h.options.Put(o, value)
	// An option that takes any text has taken it as typed. One that takes a number wants 10000 for 10_000.
	if plain, _ := tomlfile.Plain(v); err != nil && h.options.Put(o, plain) == nil {
		return nil
	}
	return skippedBecause(err)
}

// keyEntries reads KEY = "commands", KEY = "" or false to unbind, and KEY = {command = "...", repeat = true, note = "..."}.
func (h *host) keyEntries(tables *tomlfile.Table) {
	tables.Visit(func(table string, v tomlfile.Value) error {
		lower := strings.ToLower(table)
		err := v.Table(func(t *tomlfile.Table) {
			t.VisitOnce(knownKeyName, func(key string, v tomlfile.Value) error { return h.keyEntry(lower, key, v) })
		})
		// Commands name a table in its exact case, so one of the person's own is there as typed too.
		if _, builtIn := defaultKeys()[lower]; !builtIn && h.tables[lower] != nil {
			h.tables[table] = maps.Clone(h.tables[lower])
		}
		return err
	})
}

// knownKeyName gives C-a and ^a one name. An unknown key keeps its spelling, for the error.
func knownKeyName(typed string) string {
	name, _ := keyName(typed)
	return cmp.Or(name, typed)
}

func (h *host) keyEntry(table, key string, v tomlfile.Value) error {
	var b binding
	commands, err := tomlfile.Text(v)
	if err != nil {
		complete := false
		notTable := v.Table(func(t *tomlfile.Table) {
			complete = tomlfile.Require(t, "command", &commands, tomlfile.Text)
			tomlfile.Set(t, "repeat", &b.repeats, tomlfile.Bool)
			tomlfile.Set(t, "note", &b.note, tomlfile.Text)
		})
		if notTable != nil {
			return err
		}
		if !complete {
			return nil
		}
	}
	if commands == "" || strings.EqualFold(commands, "false") {
		return skippedBecause(h.unbind(table, key))
	}
	return skippedBecause(h.bind(table, key, []string{commands}, b))
}

func skippedBecause(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("is skipped: %w", err)
}

func (h *host) faultNotice() string {
	return fmt.Sprintf("%s: %s skipped; show-messages lists them", filepath.Base(h.Settings), text.Count(len(h.faults), "setting"))
}
