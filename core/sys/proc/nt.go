package proc

import (
	"slices"
	"strconv"
	"strings"
	"unicode/utf16"
)

// This file reads what the Windows kernel says. It has no build tag, so that its tests run on every system.

// ntName is a program's name with no folder and no ".exe". An updater renames a running one to "x.exe.old.1".
func ntName(image string) string {
	file := strings.ToLower(image[strings.LastIndexByte(image, '\\')+1:])
	name, _, _ := strings.Cut(file, ".exe")
	return name
}

// ntConsole names a console after the process that hosts it. The kernel keeps that pid with its lowest bit set;
// without the bit it is the parent of a process that has no console.
func ntConsole(host uintptr) string {
	const isHost, flags = 1, 3
	if host&flags != isHost || host&^flags == 0 {
		return ""
	}
	return "console:" + strconv.FormatUint(uint64(host&^flags), 10)
}

// ntEnv picks variables from a block of NAME=value strings, whose names have no letter case.
func ntEnv(block []uint16, names []string) map[string]string {
	kept := map[string]string{}
	for end := slices.Index(block, 0); end > 0; end = slices.Index(block, 0) {
		if equals := slices.Index(block[:end], '='); equals > 0 {
			name := string(utf16.Decode(block[:equals]))
			if i := slices.IndexFunc(names, func(wanted string) bool { return strings.EqualFold(wanted, name) }); i >= 0 {
				kept[names[i]] = string(utf16.Decode(block[equals+1 : end]))
			}
		}
		block = block[end+1:]
	}
	return kept
}

// consoleLeader returns the oldest ancestor on p's console, which stands in for the leader of a session.
func consoleLeader(p Process, get func(pid int) (Process, error)) int {
	for range maxDepth {
		// Windows leaves a dead parent's pid in place, and hands it out again.
		parent, err := get(p.Parent)
		if err != nil || parent.TTY != p.TTY || parent.Start > p.Start {
			break
		}
		p = parent
	}
	return p.PID
}
