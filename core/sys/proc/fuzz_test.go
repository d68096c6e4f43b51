package proc

import (
	"encoding/binary"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"
	"unicode/utf16"

	"perch/core/sys/fuzztest"
)

func FuzzProcArgs(f *testing.F) {
	f.Add("/bin/claude", "claude\x00--resume", "key")
	f.Add("/a/claude/versions/2.1.0", "\x00x", "A=b")
	f.Fuzz(func(t *testing.T, path, line, secret string) {
		raw := procArgs(line)
		if args := raw.args(); len(args) > len(line)+1 || len(raw.env(nil)) > 0 {
			t.Errorf("%q holds %q", line, args)
		}
		if strings.Contains(path+secret, "\x00") {
			return
		}
		// A well-formed answer gives back its arguments, and of its variables only the one asked for.
		args := strings.Split(strings.TrimRight(line, "\x00"), "\x00")
		raw = binary.LittleEndian.AppendUint32(nil, uint32(len(args)))
		raw = fmt.Append(raw, path, strings.Repeat("\x00", 8-len(path)%8), strings.Join(args, "\x00"), "\x00KEY=", secret, "\x00HOME=/h\x00")
		if raw.execPath() != path || !slices.Equal(raw.args(), args) || !maps.Equal(raw.env([]string{"HOME"}), map[string]string{"HOME": "/h"}) {
			t.Errorf("%q gives %q and %q", raw, raw.args(), raw.env([]string{"HOME"}))
		}
		if name := ProgramName(Process{Name: nameByPath("2.1.0", path)}, args); name != "/" && strings.ContainsAny(name, `/\`) {
			t.Errorf("the name %q has a folder", name)
		}
	})
}

func FuzzNTEnv(f *testing.F) {
	fuzztest.Seed(f, "=C:=C:\\a\x00Path=C:\\bin\x00KEY=secret\x00\x00", "path=a=b\x00PATH")
	f.Fuzz(func(t *testing.T, block string) {
		for name, value := range ntEnv(utf16.Encode([]rune(block)), []string{"PATH"}) {
			if name != "PATH" || !strings.Contains(string([]rune(block)), "="+value+"\x00") || strings.Contains(value, "\x00") {
				t.Errorf("kept %s=%q", name, value)
			}
		}
	})
}
