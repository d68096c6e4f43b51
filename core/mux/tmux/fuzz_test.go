package tmux

import (
	"cmp"
	"slices"
	"strings"
	"testing"

	"perch/core/sys/fuzztest"
)

func FuzzListing(f *testing.F) {
	fuzztest.Seed(f, fuzztest.Awkward()...)
	fuzztest.Seed(f, "pane 9 $10 @1 %1 20 0 0 my work\npane 9 $2 @2 %2 21 1 1 b\nclient 30 $2 %2 1700000000 0 1 attached,focused /dev/pts/1\n")
	f.Fuzz(func(t *testing.T, out string) {
		all, err := parseListing(out)
		if err != nil {
			fuzztest.Plain(t, err.Error())
		}
		if (err == nil) != (len(all.links) > 0) || !slices.IsSortedFunc(all.links, func(a, b link) int { return cmp.Compare(number(a.session), number(b.session)) }) {
			t.Errorf("%+v, %v", all, err)
		}
		name := strings.NewReplacer("\n", `\n`, ":", "_").Replace(out)
		all, err = parseListing("pane 9 $1 @2 %3 20 0 0 " + name + "\n")
		if want := []link{{session: "$1", window: "@2", pane: "%3", pid: 20, sessionName: name}}; err != nil || !slices.Equal(all.links, want) {
			t.Errorf("a session's name gives %+v, %v", all, err)
		}
	})
}
