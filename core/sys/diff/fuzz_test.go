package diff

import (
	"strings"
	"testing"
)

// Whatever the records and the file hold, each line of a patch is marked as one of a patch.
func FuzzPatches(f *testing.F) {
	f.Add("a\nb\n", "@@ -1,2 +1,2 @@\n a\n-b\n+  c\n", "@@ -2 +2,0 @@\n-  c\n\\ No newline at end of file\n@@ -1,0 +1 @@\n+d\n", "a\r\n\tc\r\n", uint8(3))
	f.Fuzz(func(t *testing.T, content, first, second, now string, flags uint8) {
		kinds := []Change{Between(content, now), Patched(first), Patched(second), Replaced(content, second)}
		var changes []Change
		for i := range 4 {
			c := kinds[(i+int(flags>>(2*i)))%len(kinds)]
			c.Path = "a"
			c.Loose = flags%2 == 1
			changes = append(changes, c)
		}
		for _, c := range append(Merge(changes), Merge(Restore(changes, func(string) string { return now }))...) {
			if added, removed, _ := c.Count(); added < 0 || removed < 0 {
				t.Errorf("it counts +%d −%d", added, removed)
			}
			for line := range strings.Lines(c.Patch()) {
				if !strings.ContainsAny(line[:1], ` +-@\`) && line != "diff --git a/a b/a\n" {
					t.Errorf("the patch has the line %q", line)
				}
			}
		}
	})
}
