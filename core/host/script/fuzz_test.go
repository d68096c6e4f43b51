package script

import (
	"slices"
	"strings"
	"testing"

	"perch/core/sys/fuzztest"
)

func FuzzParse(f *testing.F) {
	fuzztest.Seed(f, fuzztest.Awkward()...)
	fuzztest.Seed(f, `bind -rn C-a { splitw -hl 30% -c ~/a ; send "$A${B}\e\033" 'x' } # note`, "new -ds a \\\n -- sh\nkill-pane -t")
	f.Fuzz(func(t *testing.T, source string) {
		env := func(name string) string { return "<" + name + ">" }
		lines, _ := Parse(source, env)
		for _, line := range slices.Concat(lines, FromArgs(strings.Split(source, " ")), []Line{{source}}) {
			if again, err := Parse(line.String(), env); err != nil || len(again) != 1 || !slices.Equal(again[0], line) {
				t.Fatalf("%q is spelled %s and read back as %q, %v", line, line, again, err)
			}
			spec, err := Find(line[0])
			if err != nil {
				continue
			}
			if c, err := spec.Read(line[1:]); err == nil && (len(c.Args) < spec.least || len(c.Args) > spec.most || !slices.Equal(c.Args, line[len(line)-len(c.Args):])) {
				t.Errorf("%q has the arguments %q", line, c.Args)
			}
		}
	})
}
