package options

import (
	"testing"
)

// What is stored can be shown and set again, and what is refused changes nothing.
func FuzzPut(f *testing.F) {
	for _, o := range All() {
		f.Add(o.Name, o.initial)
	}
	f.Add("@mine", "x")
	f.Add("mou", "YES")
	f.Fuzz(func(t *testing.T, name, value string) {
		o, err := Find(name)
		if err != nil {
			return
		}
		set := Global()
		if set.Put(o, value) != nil && set.Text(o.Name) != o.initial {
			t.Fatalf("a refusal changed %s", o.Name)
		}
		stored := set.Text(o.Name)
		if err := set.Put(o, stored); err != nil || set.Text(o.Name) != stored {
			t.Errorf("%s: %q becomes %q, %v", o.Name, stored, set.Text(o.Name), err)
		}
	})
}
