package tomlfile

import (
	"flag"
	"reflect"
	"strings"
	"testing"

	"github.com/BurntSushi/toml"
	"pgregory.net/rapid"
)

// Every run tries the same cases; -rapid.seed picks others.
func init() { _ = flag.Set("rapid.seed", "1") }

// plain turns a tree back into what the library gives.
func plain(data any) any {
	switch data := data.(type) {
	case *Table:
		values := map[string]any{}
		for key, v := range data.values {
			values[key] = plain(v.data)
		}
		return values
	case []Value:
		items := []any{}
		for _, v := range data {
			items = append(items, plain(v.data))
		}
		return items
	}
	return data
}

// The file is cut into statements before the library sees it, and no cut may change its meaning.
func TestValidTOMLReadsAsTheLibraryReadsIt(t *testing.T) {
	pieces := []string{`"`, `"""`, `'`, `'''`, `\`, `\"`, `\\`, "\n", "#", "[", "]", "{", "}", ",", "x", " ", "1", "\nb = 2", "\n[t]\nc = "}
	valid := 0
	for seed := range 20000 {
		opening := rapid.SampledFrom([]string{`"`, `"""`, `'`, `'''`, `["`, `{k = "`}).Example(seed)
		middle := strings.Join(rapid.SliceOfN(rapid.SampledFrom(pieces), 0, 5).Example(seed), "")
		closing := strings.NewReplacer(`["`, `"]`, `{k = "`, `"}`).Replace(opening)
		content := "a = " + opening + middle + closing + "\nz = 3"

		var want map[string]any
		_, invalid := toml.Decode(content, &want)
		root, err := (&document{}).build(content)
		if invalid != nil {
			continue
		}
		if valid++; err != nil || !reflect.DeepEqual(plain(root), want) {
			t.Fatalf("%q should read as %v: %v", content, want, err)
		}
	}
	if valid < 1000 {
		t.Errorf("only %d samples were valid", valid)
	}
}

func TestNestedEntriesKeepTheirLinesAndThePersonsKeysTheirCase(t *testing.T) {
	type pane struct {
		size float64
		env  map[string]string
	}
	var got []pane
	content := "[[pane]]\nSize = '3'\n[pane.env]\nPath = 'a'\nPATH = 1\n[[pane]]\nsize = 25\n[[pane]]\nenv.A = 'b'\n"
	faults, err := Parse(Source{Path: "f", Content: []byte(content)}, func(t *Table) {
		got = Each(t, "pane", func(t *Table) (p pane) {
			Require(t, "size", &p.size, Number(1, 9))
			t.Table("env", func(t *Table) { p.env = All(t, Text) })
			return p
		})
	})
	wantFaults := []Fault{{"f", 7, "size must be a number from 1 to 9"}, {"f", 8, "this entry needs size"}}
	if err != nil || !reflect.DeepEqual(faults, wantFaults) || !reflect.DeepEqual(got, []pane{{3, map[string]string{"Path": "a", "PATH": "1"}}}) {
		t.Errorf("%v, %v, %v", got, faults, err)
	}
}
