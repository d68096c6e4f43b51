package tomlfile

import (
	"errors"
	"fmt"
	"maps"
	"strings"
	"testing"

	"github.com/BurntSushi/toml"

	"perch/core/sys/fuzztest"
)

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
