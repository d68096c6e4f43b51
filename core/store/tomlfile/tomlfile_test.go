package tomlfile

import (
	"errors"
	"flag"
	"fmt"
	"maps"
	"reflect"
	"strings"
	"testing"

	"github.com/BurntSushi/toml"
	"pgregory.net/rapid"

	"perch/core/sys/fuzztest"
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

// texts adds every scalar below a table, under its path.
func texts(table *Table, path string, into map[string]string) {
	table.Visit(func(key string, v Value) error {
		for i, item := range v.items() {
			below := fmt.Sprintf("%s/%q/%d", path, key, i)
			if s, err := Text(item); err == nil {
				into[below] = s
			}
			_ = item.Table(func(inner *Table) { texts(inner, below, into) })
		}
		return nil
	})
}

// A file that the library takes whole means the same when it is read a statement at a time.
func FuzzParse(f *testing.F) {
	fuzztest.Seed(f, fuzztest.Files(f, "../config/testdata/*.toml")...)
	fuzztest.Seed(f, "a = \"\"\"x\n[y]\"\"\"\" # ]\nb.c = [{d = 'e'},\n 1]\n[[f.g]]\nh = 1.5", "\xff\xfea\x00=\x001\x00", "a = “b”\r\nc = Yes\x1a", "a = [\nb = 'C:\\x")
	f.Fuzz(func(t *testing.T, content string) {
		got := map[string]string{}
		faults, err := Parse(Source{Path: "f.toml", Content: []byte(content)}, func(top *Table) { texts(top, "", got) })
		if fault, ok := errors.AsType[Fault](err); ok {
			faults = append(faults, fault)
		}
		decoded := decode([]byte(content))
		for _, fault := range faults {
			fuzztest.Plain(t, fault.Error())
			if fault.Line < 1 || fault.Line > strings.Count(decoded, "\n")+1 {
				t.Errorf("no such line: %v", fault)
			}
		}
		var whole map[string]any
		if len(content) > mostSteps || decoded != content {
			return
		}
		if _, invalid := toml.Decode(content, &whole); invalid != nil {
			return
		}
		if err != nil {
			t.Fatalf("valid TOML is refused: %v", err)
		}
		want, reference := map[string]string{}, (&document{}).newTable(1)
		reference.merge(whole, 1)
		reference.visit(func(top *Table) { texts(top, "", want) })
		// The library lets some keys be set twice, which is a fault here.
		if len(faults) == 0 && !maps.Equal(got, want) {
			t.Errorf("got %v, want %v", got, want)
		}
	})
}
