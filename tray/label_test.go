package tray

import "testing"

func TestGNOMEIsLeftWithEveryUnderscore(t *testing.T) {
	for label, want := range map[string]string{"a_b_c": "a__b_c", "__init__.py": "___init__.py", "a__": "a__", "a": "a"} {
		if got := escapeForGNOME(label); got != want {
			t.Errorf("%q becomes %q, want %q", label, got, want)
		}
	}
}
