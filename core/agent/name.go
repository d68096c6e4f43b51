package agent

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"
)

// nameForm is what needs no quotes in a shell, and cannot pass for a flag.
var nameForm = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^[\pL\pN][\pL\pM\pN._-]*$`) })

// CheckName says why a person cannot give an agent that name.
func CheckName(name string) error {
	if !nameForm().MatchString(name) || len([]rune(name)) > 64 {
		return fmt.Errorf("%.70q is not a name: use up to 64 letters, digits, dots, dashes and underscores, with a letter or digit first", name)
	}
	return nil
}

// NameKey stands for a name in any letter case. It can be stored where the name cannot, since a program may make a name of a prompt.
type NameKey string

// KeyOf returns a name's key.
func KeyOf(name string) NameKey { return NameKey(NewID(strings.ToLower(strings.ToUpper(name)))) }

// MostNames bounds those that an agent holds.
const MostNames = 32

// Holds reports whether the agent has that name, or has had it. No other agent can have it until this one ends.
func (a Agent) Holds(name string) bool {
	return strings.EqualFold(a.Name, name) || slices.Contains(a.Local.HeldNames, KeyOf(name))
}

// Live reports whether the agent has neither ended nor moved to Earlier.
func (a Agent) Live() bool { return a.Group != GroupEarlier && !a.State.Ended() }

// Task is what the agent was last asked to do.
func (a Agent) Task() string { return cmp.Or(a.Request, a.Title) }

// Who is the agent's name and then its folder, unless the name starts with that: "api-5b", "billing · api".
func (a Agent) Who() string {
	if a.NameSaysFolder() {
		return a.Name
	}
	return a.Name + " · " + a.Folder()
}

// NameSaysFolder reports whether the folder would add nothing to the name.
func (a Agent) NameSaysFolder() bool {
	folder := a.Folder()
	return folder == "" || strings.HasPrefix(a.Name+"-", folder+"-")
}
