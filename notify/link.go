package notify

import (
	"strings"

	"perch/core/agent"
)

const linkPrefix = "perch://open/"

func link(id agent.ID) string { return linkPrefix + string(id) }

// ParseLink reads the perch://open/<id> address that a click on a Windows toast starts `perch open` with.
// Any web page can open such an address: match the id whole, never as a prefix or a name, and only open it.
func ParseLink(address string) (agent.ID, bool) {
	// Windows may add a slash.
	id, ok := strings.CutPrefix(strings.TrimSuffix(address, "/"), linkPrefix)
	if !ok || len(id) < 8 || len(id) > 64 || strings.Trim(id, "0123456789abcdefghijklmnopqrstuvwxyz") != "" {
		return "", false
	}
	return agent.ID(id), true
}
