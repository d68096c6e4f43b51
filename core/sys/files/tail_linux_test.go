package files

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
)

func bytesReadByThisThread(t *testing.T) (n int) {
	counts, err := os.ReadFile("/proc/thread-self/io")
	if err == nil {
		_, err = fmt.Sscanf(string(counts), "rchar: %d", &n)
	}
	if err != nil {
		t.Fatal(err)
	}
	return n
}

func TestALineInManyWritesIsNotReadAgainAtEach(t *testing.T) {
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	const writes = 100
	piece := strings.Repeat("x", 10_000)
	size := writes * len(piece)
	for longest, want := range map[int][]int{0: {size + 1, 5}, size / 2: {5}} {
		file, err := os.Create(filepath.Join(t.TempDir(), "lines"))
		if err != nil {
			t.Fatal(err)
		}
		defer file.Close()
		tail, before := Tail{Path: file.Name(), Longest: longest}, bytesReadByThisThread(t)
		var lengths []int
		for _, text := range append(slices.Repeat([]string{piece}, writes), "\nne", "xt", "\n") {
			if _, err := file.WriteString(text); err != nil {
				t.Fatal(err)
			}
			if err := tail.Read(1<<30, func() {}, func(line []byte) { lengths = append(lengths, len(line)) }); err != nil {
				t.Fatal(err)
			}
		}
		if read := bytesReadByThisThread(t) - before; !slices.Equal(lengths, want) || read > 3*size {
			t.Errorf("longest %d: got lines of %v bytes, want %v; read %d bytes of a file of %d", longest, lengths, want, read, size)
		}
	}
}
