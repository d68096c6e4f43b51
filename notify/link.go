package notify

import (
	"regexp"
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
	if !ok || !regexp.MustCompile(`^[0-9a-z]{8,64}(@[A-Za-z0-9][A-Za-z0-9._-]{0,31})?$`).MatchString(id) {
		return "", false
	}
	return agent.ID(id), true
}
