package proc

import (
	"os"
	"path/filepath"
	"testing"
)

func TestLastAppendIsOwnWriteAndNotTheFilesEnd(t *testing.T) {
	dir, _ := filepath.EvalSymlinks(t.TempDir())
	path := filepath.Join(dir, "log")
	write := func(line string) *os.File {
		file, err := os.OpenFile(path, os.O_APPEND|os.O_CREATE|os.O_WRONLY, 0o600)
		if err == nil {
			_, err = file.WriteString(line)
		}
		if err != nil {
			t.Fatal(err)
		}
		return file
	}
	write("before\n").Close()
	defer write("own\n").Close()
	write("after\n").Close()
	if end := (System{}).LastAppend(os.Getpid(), path); end != int64(len("before\nown\n")) {
		t.Errorf("got %d", end)
	}
}
