package tomlfile

import (
	"errors"
	"flag"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/BurntSushi/toml"
	"pgregory.net/rapid"

	"perch/core/sys/fuzztest"
)

// Every run tries the same cases; -rapid.seed picks others.
func init() { _ = flag.Set("rapid.seed", "1") }

// plain gives our tree and the library's one shape. A number is its value, in quotes or not, and all dates are alike.
func plain(data any) any {
	switch data := data.(type) {
	case Value:
		return plain(data.data)
	case *Table:
		return plainMap(data.values)
	case map[string]any:
		return plainMap(data)
	case []Value:
		return plainList(data)
	case []any:
		return plainList(data)
	case []map[string]any:
		return plainList(data)
	case time.Time:
		return "a date"
	case string:
		var bare struct{ V any }
		if bareValue.MatchString(data) && toml.Unmarshal([]byte("V = "+data), &bare) == nil {
			return plain(bare.V)
		}
		return data
	}
	return fmt.Sprint(data)
}

func plainMap[T any](values map[string]T) any {
	all := map[string]any{}
	for key, v := range values {
		all[key] = plain(v)
	}
	return all
}

func plainList[T any](items []T) any {
	all := []any{}
	for _, item := range items {
		all = append(all, plain(item))
	}
	return all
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
		valid++
		if err != nil || !reflect.DeepEqual(plain(root), plain(want)) {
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
	mistakes, err := Parse(Source{Path: "f", Content: []byte(content)}, func(t *Table) {
		got = Each(t, "pane", func(t *Table) (p pane) {
			Require(t, "size", &p.size, Number(1, 9))
			t.Table("env", func(t *Table) {
				p.env = map[string]string{}
				t.Visit(func(name string, v Value) (err error) {
					p.env[name], err = Text(v)
					return err
				})
			})
			return p
		})
	})
	wantMistakes := []Mistake{{Path: "f", Line: 7, Message: "size must be a number from 1 to 9"}, {Path: "f", Line: 8, Message: "this entry needs size"}}
	if err != nil || !reflect.DeepEqual(mistakes, wantMistakes) || !reflect.DeepEqual(got, []pane{{3, map[string]string{"Path": "a", "PATH": "1"}}}) {
		t.Errorf("%v, %v, %v", got, mistakes, err)
	}
}

func TestStraighteningSparesApostrophesAndTextInStraightQuotes(t *testing.T) {
	for content, want := range map[string][]string{
		"\u00a0a = \"Bob’s\u00a0task\"": {"Bob’s\u00a0task"},
		`a = ["Bob’s", “b”]`:            {"Bob’s", "b"},
		`a = “echo ‘b c’”`:              {"echo 'b c'"},
		`a = [“Bob’s”, ‘l’été’]`:        {"Bob’s", "l’été"},
		`a = "b”`:                       {"b"},
	} {
		var got []string
		_, err := Parse(Source{Content: []byte(content)}, func(t *Table) { Set(t, "a", &got, List(Text)) })
		if !slices.Equal(got, want) {
			t.Errorf("%s gives %q, %v", content, got, err)
		}
	}
}

// A file that the library takes whole means the same when it is read a statement at a time.
func FuzzParse(f *testing.F) {
	fuzztest.Seed(f, fuzztest.Files(f, "../config/testdata/*.toml")...)
	fuzztest.Seed(f, "a = \"\"\"x\n[y]\"\"\"\" # ]\nb.c = [{d = 'e'},\n 1]\n[[f.g]]\nh = 1.5", "\xff\xfea\x00=\x001\x00", "a = “b”\r\nc = Yes\x1a", "a = [\nb = 'C:\\x")
	fuzztest.Seed(f, "1.5 = 1.5\non = {1 = true, 2.'a' = [1e3, -inf]}\n[3.10]\nd = 1979-05-27 07:32:00Z", "a = '\xe9' # \xe9\n\xa0[b]\n'=' = 1")
	f.Fuzz(func(t *testing.T, content string) {
		var got any
		mistakes, err := Parse(Source{Path: "f.toml", Content: []byte(content)}, func(top *Table) {
			got = plain(top)
			top.Visit(func(string, Value) error { return nil })
		})
		if mistake, ok := errors.AsType[Mistake](err); ok {
			mistakes = append(mistakes, mistake)
		}
		decoded := decode([]byte(content))
		for _, mistake := range mistakes {
			fuzztest.Plain(t, mistake.Error())
			if mistake.Line < 1 || mistake.Line > strings.Count(decoded, "\n")+1 {
				t.Errorf("no such line: %v", mistake)
			}
		}
		var whole map[string]any
		if len(content) > maxSteps || decoded != content {
			return
		}
		if _, invalid := toml.Decode(content, &whole); invalid != nil {
			return
		}
		if err != nil {
			t.Fatalf("valid TOML is refused: %v", err)
		}
		// The library lets some keys be set twice, which is a mistake here.
		if want := plain(whole); len(mistakes) == 0 && !reflect.DeepEqual(got, want) {
			t.Errorf("got %v, want %v", got, want)
		}
	})
}
