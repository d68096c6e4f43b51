package files

import (
	"bytes"
	"path/filepath"
	"strings"
	"testing"

	"perch/core/sys/fuzztest"
)

// However a file's growth is divided into writes, each whole line is passed on once.
func FuzzTail(f *testing.F) {
	f.Add("one\ntwo\r\n\nthr", uint16(5))
	f.Add(strings.Repeat("x", 33<<10)+"\ny\n", uint16(32<<10))
	path := filepath.Join(f.TempDir(), "lines")
	f.Fuzz(func(t *testing.T, content string, cut uint16) {
		tail, got := Tail{Path: path}, ""
		for _, written := range []string{content[:int(cut)%(len(content)+1)], content} {
			fuzztest.Write(t, path, written)
			if err := tail.Read(int64(len(content)), func() { got = "" }, func(line []byte) {
				got += string(line)
				if bytes.IndexByte(line, '\n') != len(line)-1 {
					t.Errorf("%q is not one line", line)
				}
			}); err != nil {
				t.Fatal(err)
			}
		}
		if want := content[:strings.LastIndexByte(content, '\n')+1]; got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	})
}
