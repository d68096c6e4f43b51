package agent

import (
	"crypto/sha256"
	"encoding/base32"
	"strings"
)

// ID names a row for as long as it lasts. It is safe in a shell and the same in every perch process.
type ID string

// The alphabet leaves out the letters that read like digits.
var idEncoding = base32.NewEncoding("0123456789abcdefghjkmnpqrstvwxyz")

// NewID derives an id from the facts that identify a process or a job.
func NewID(facts ...string) ID {
	sum := sha256.Sum256([]byte(strings.Join(facts, "\x00")))
	return ID(idEncoding.EncodeToString(sum[:5]))
}
