package keys

import (
	"testing"

	"perch/core/sys/fuzztest"
)

func FuzzName(f *testing.F) {
	fuzztest.Seed(f, "a", "C-b", "^B", "M-S-Up", "s-enter", "F12", "BTab", "KP/", "KPEnter", "C--", "C-É", "S-ß", "C-ẞ", "PgDn", " ")
	f.Fuzz(func(t *testing.T, name string) {
		key, known := Parse(name)
		if again, ok := Parse(key.String()); known && (!ok || again != key) {
			t.Errorf("%q is %#v, whose name %q is %#v", name, key, key.String(), again)
		}
	})
}
