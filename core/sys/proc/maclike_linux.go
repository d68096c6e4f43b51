//go:build maclike

package proc

import (
	"fmt"
	"os"
	"path"
	"slices"
	"strconv"
	"strings"
)

// Local tells no more than the table of macOS does, and in its manner. It is for the stories, which need Linux.
type Local struct {
	System
	// These hide the methods of Meter and Sandboxes.
	Activity, InnerPID struct{}
}

// NewScanner returns the kind of scanner that macOS has.
func NewScanner() *Census { return &Census{table: Local{}, pids: listPIDs} }

func listPIDs() (pids []int, err error) {
	entries, err := os.ReadDir("/proc")
	for _, entry := range entries {
		if pid, err := strconv.Atoi(entry.Name()); err == nil {
			pids = append(pids, pid)
		}
	}
	return pids, err
}

func programOf(pid int) string {
	exe, _ := os.Readlink(procPath(pid, "exe"))
	return strings.TrimSuffix(exe, " (deleted)")
}

// Get names a process after the file that it runs, whatever link started it and whatever it calls itself.
func (Local) Get(pid int) (Process, error) {
	const longestName = 16
	p, err := readProcess(pid)
	p.Image = 0
	if exe := programOf(pid); err == nil && exe != "" {
		name := path.Base(exe)
		p.Name = name[:min(len(name), longestName)]
		if isVague(p.Name) {
			p.Name = nameByPath(p.Name, exe)
		}
	}
	return p, err
}

// List implements Table.
func (Local) List() ([]Process, error) { return NewScanner().Scan() }

// Env gives none for the programs that come with macOS.
func (l Local) Env(pid int, names ...string) (map[string]string, error) {
	if slices.Contains([]string{"bash", "dash", "zsh", "screen", "ssh", "sleep", "cat"}, path.Base(programOf(pid))) {
		names = nil
	}
	return l.System.Env(pid, names...)
}

// Exe has no path for a file that has been removed.
func (l Local) Exe(pid int) (string, error) {
	exe, err := l.System.Exe(pid)
	if exe == procPath(pid, "exe") {
		return "", fmt.Errorf("macOS does not tell the program of process %d", pid)
	}
	return exe, err
}

// Contained implements Table.
func (Local) Contained(int) bool { return false }
