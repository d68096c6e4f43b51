package script

import (
	"flag"
	"reflect"
	"testing"

	"pgregory.net/rapid"
)

// Every run tries the same cases; -rapid.seed picks others.
func init() { _ = flag.Set("rapid.seed", "1") }

func env(name string) string { return "<" + name + ">" }

func TestParse(t *testing.T) {
	for text, want := range map[string][]Line{
		`a "b c" 'd $e' f\ g;h # note`:     {{"a", "b c", "d $e", "f g"}, {"h"}},
		`a ~/x "$B-${C}" $1 #{d} "\e\101"`: {{"a", "<HOME>/x", "<B>-<C>", "$1", "#{d}", "\x1bA"}},
		"a \\\n b \\; '' \n\nc":            {{"a", "b", ";", ""}, {"c"}},
		`if x { a "}" ; b { c } } d`:       {{"if", "x", `a "}" ; b { c }`, "d"}},
		`a "b`:                             nil,
		`a { b`:                            nil,
		`a }`:                              nil,
	} {
		if got, err := Parse(text, env); !reflect.DeepEqual(got, want) || (err != nil) != (want == nil) {
			t.Errorf("%s: got %q, %v", text, got, err)
		}
	}
}

func TestArgumentsDivideAtASemicolon(t *testing.T) {
	if got := FromArgs([]string{"a", ";", "b;", "c", `d\;`, "e;f", ""}); !reflect.DeepEqual(got, []Line{{"a"}, {"b"}, {"c", "d;", "e;f", ""}}) {
		t.Errorf("got %q", got)
	}
}

func TestALineReadsBackAsItWasSpelled(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		line := Line(rapid.SliceOfN(rapid.StringOf(rapid.RuneFrom([]rune("ae é\n\t\"'\\$#{};~"))), 1, 4).Draw(t, "line"))
		if got, err := Parse(line.String(), env); err != nil || !reflect.DeepEqual(got, []Line{line}) {
			t.Fatalf("%s reads as %q, %v", line, got, err)
		}
	})
}
