package doctor

import (
	"regexp"
	"strings"

	"perch/core/sys/text"
)

// Redactor takes the person out of paths.
type Redactor struct {
	// Homes are the spellings of the home folder, and Users the names of the account.
	Homes, Users []string
}

// Clean returns one line with ~ for the home folder, and <user> for the account's name in any other path.
func (r Redactor) Clean(s string) string {
	// Dropping a control character later could put a name together again.
	s = text.Inert(s)
	for _, home := range r.Homes {
		if home = strings.TrimRight(home, `/\`); home != "" {
			s = regexp.MustCompile(`(?i)`+regexp.QuoteMeta(home)+`($|[/\\\s,;:')])`).ReplaceAllString(s, "~$1")
		}
	}
	for _, user := range r.Users {
		if user == "" {
			continue
		}
		// Outside a path, a name such as "user" or "perch" is just a word.
		name := regexp.MustCompile(`(?i)([/\\](?:[^\s/\\]*[^\pL\s/\\<])?)` + regexp.QuoteMeta(user) + `($|\PL)`)
		for name.MatchString(s) {
			s = name.ReplaceAllString(s, "$1\x00$2")
		}
	}
	return text.Line(strings.ReplaceAll(s, "\x00", "<user>"))
}
