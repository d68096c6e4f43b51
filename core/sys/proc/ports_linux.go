package proc

import (
	"bufio"
	"os"
	"strconv"
	"strings"
)

// Listening implements Ports.
func (System) Listening() map[string]int {
	const local, state, inode, listening = 1, 3, 9, "0A"
	file, err := os.Open("/proc/net/tcp")
	if err != nil {
		return nil
	}
	defer file.Close()
	ports := map[string]int{}
	lines := bufio.NewScanner(file)
	for lines.Scan(); lines.Scan(); {
		row := strings.Fields(lines.Text())
		// The listeners come first, and the rest can be many.
		if len(row) <= inode || row[state] != listening {
			break
		}
		_, hex, _ := strings.Cut(row[local], ":")
		if port, err := strconv.ParseUint(hex, 16, 16); err == nil {
			ports["socket:["+row[inode]+"]"] = int(port)
		}
	}
	return ports
}
