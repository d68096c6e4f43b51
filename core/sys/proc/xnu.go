package proc

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"path"
	"strings"
)

// This file reads what the macOS kernel says. It has no build tag, so that its tests run on every system.

// procArgs is the answer to kern.procargs2: the count of arguments, the path given to exec,
// padding, the arguments, the environment, and strings of the kernel's own. Each string ends in a NUL.
type procArgs []byte

const argCountSize = 4

func (a procArgs) execPath() string {
	if len(a) < argCountSize {
		return ""
	}
	name, _, _ := bytes.Cut(a[argCountSize:], []byte{0})
	return string(name)
}

func (a procArgs) split() (args, env [][]byte) {
	if len(a) < argCountSize {
		return nil, nil
	}
	// The padding is counted, not skipped: a first argument that is empty would let a variable pass for the last.
	const alignment = 8
	start := argCountSize + (len(a.execPath())/alignment+1)*alignment
	all := bytes.Split(a[min(start, len(a)):], []byte{0})
	count := min(int(binary.LittleEndian.Uint32(a)), len(all))
	return all[:count], all[count:]
}

func (a procArgs) args() []string {
	raw, _ := a.split()
	args := make([]string, len(raw))
	for i, arg := range raw {
		args[i] = string(arg)
	}
	// A program that retitles itself blanks the rest.
	for len(args) > 1 && args[len(args)-1] == "" {
		args = args[:len(args)-1]
	}
	return args
}

func (a procArgs) env(names []string) map[string]string {
	_, entries := a.split()
	return pickVariables(entries, names)
}

func isVersion(name string) bool {
	number, _, _ := strings.Cut(name, "-")
	return strings.Count(number, ".") == 2 && strings.Trim(number, "0123456789.") == ""
}

// isVague reports a kernel's name that does not say which program it is: Claude Code's file is called
// by its version, even when a link started it, Warp's by its channel, and some editors' by their toolkit.
func isVague(name string) bool { return isVersion(name) || name == "stable" || name == "Electron" }

// nameByPath names a program after its link, its app, or the folder <name>/versions that it lies in.
func nameByPath(vague, execPath string) string {
	folder, file := path.Split(execPath)
	switch app, bundled := strings.CutSuffix(folder, ".app/Contents/MacOS/"); {
	case bundled:
		return path.Base(app)
	case file != "" && !isVersion(file):
		return file
	case path.Base(folder) == "versions":
		return path.Base(path.Dir(path.Clean(folder)))
	}
	return vague
}

func xnuTTY(device int32) string {
	const none, console = -1, 0
	switch device {
	case none:
		return ""
	case console:
		return "/dev/console"
	}
	return fmt.Sprintf("/dev/ttys%03d", device&0xffffff)
}
